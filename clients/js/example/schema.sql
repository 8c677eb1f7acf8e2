CREATE TABLE tenants (
  id int PRIMARY KEY,
  name text NOT NULL
);

CREATE TABLE memberships (
  user_id text,
  tenant_id int REFERENCES tenants,
  PRIMARY KEY (user_id, tenant_id)
);

-- The browser picks the ids, so that an optimistic row has the id of the real one.
CREATE TABLE issues (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  tenant_id int NOT NULL REFERENCES tenants,
  title text NOT NULL CONSTRAINT title_has_1_to_120_characters CHECK (length(title) BETWEEN 1 AND 120),
  closed boolean NOT NULL DEFAULT false,
  author text NOT NULL DEFAULT eddy.uid(),
  created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON issues (tenant_id, created_at);

CREATE TABLE comments (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  issue_id uuid NOT NULL REFERENCES issues,
  body text NOT NULL CONSTRAINT body_has_1_to_2000_characters CHECK (length(body) BETWEEN 1 AND 2000),
  author text NOT NULL DEFAULT eddy.uid(),
  created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON comments (issue_id);

-- Every user has this role. It cannot write an author, or move an issue to another tenant.
CREATE ROLE member NOLOGIN IN ROLE eddy_web;
GRANT SELECT ON tenants, memberships, issues, comments TO member;
GRANT DELETE ON memberships TO member;
GRANT INSERT (id, tenant_id, title), UPDATE (title, closed) ON issues TO member;
GRANT INSERT (id, issue_id, body) ON comments TO member;

ALTER TABLE memberships ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON memberships USING (user_id = eddy.uid());

ALTER TABLE tenants ENABLE ROW LEVEL SECURITY;
CREATE POLICY members ON tenants
  USING (EXISTS (SELECT FROM memberships m WHERE m.tenant_id = tenants.id AND m.user_id = eddy.uid()));

ALTER TABLE issues ENABLE ROW LEVEL SECURITY;
CREATE POLICY members ON issues
  USING (EXISTS (SELECT FROM memberships m WHERE m.tenant_id = issues.tenant_id AND m.user_id = eddy.uid()));

-- The subquery sees only the issues that their own policy lets through.
ALTER TABLE comments ENABLE ROW LEVEL SECURITY;
CREATE POLICY members ON comments USING (EXISTS (SELECT FROM issues i WHERE i.id = comments.issue_id));

CREATE SCHEMA api;
GRANT USAGE ON SCHEMA api TO member;

-- A STABLE function can be watched. None of these checks who asks: the policies do.

CREATE FUNCTION api.my_tenants() RETURNS SETOF tenants LANGUAGE sql STABLE AS $$
  SELECT * FROM tenants ORDER BY name
$$;

CREATE FUNCTION api.list_issues(tenant int, closed boolean, search text DEFAULT '')
RETURNS TABLE (id uuid, title text, author text, comments int) LANGUAGE sql STABLE AS $$
  SELECT i.id, i.title, i.author, (SELECT count(*) FROM comments c WHERE c.issue_id = i.id)::int
  FROM issues i
  WHERE i.tenant_id = tenant AND i.closed = list_issues.closed AND strpos(lower(i.title), lower(search)) > 0
  ORDER BY i.created_at DESC, i.id
  LIMIT 100
$$;

CREATE FUNCTION api.get_issue(issue uuid)
RETURNS TABLE (id uuid, title text, author text, closed boolean) LANGUAGE sql STABLE AS $$
  SELECT i.id, i.title, i.author, i.closed FROM issues i WHERE i.id = issue
$$;

CREATE FUNCTION api.list_comments(issue uuid)
RETURNS TABLE (id uuid, body text, author text) LANGUAGE sql STABLE AS $$
  SELECT c.id, c.body, c.author FROM comments c WHERE c.issue_id = issue ORDER BY c.created_at, c.id
$$;

-- The others are called, each in a transaction of its own.

CREATE FUNCTION api.create_issue(id uuid, tenant int, title text) RETURNS void LANGUAGE sql AS $$
  INSERT INTO issues (id, tenant_id, title) VALUES (id, tenant, title)
$$;

CREATE FUNCTION api.rename_issue(issue uuid, title text) RETURNS void LANGUAGE sql AS $$
  UPDATE issues SET title = rename_issue.title WHERE id = issue
$$;

CREATE FUNCTION api.set_closed(issue uuid, closed boolean) RETURNS void LANGUAGE sql AS $$
  UPDATE issues SET closed = set_closed.closed WHERE id = issue
$$;

CREATE FUNCTION api.add_comment(id uuid, issue uuid, body text) RETURNS void LANGUAGE sql AS $$
  INSERT INTO comments (id, issue_id, body) VALUES (id, issue, body)
$$;

CREATE FUNCTION api.leave_tenant(tenant int) RETURNS void LANGUAGE sql AS $$
  DELETE FROM memberships WHERE tenant_id = tenant
$$;
