INSERT INTO tenants VALUES (1, 'Harbor'), (2, 'Orchard');
INSERT INTO memberships VALUES ('ann', 1), ('bob', 1), ('bob', 2), ('cy', 2);

INSERT INTO issues (tenant_id, title, closed, author, created_at) VALUES
  (1, 'Tide tables are an hour off in summer', false, 'ann', now() - interval '1 hour'),
  (1, 'Let a berth be booked for half a day', false, 'bob', now() - interval '1 day'),
  (1, 'Invoices leave out the crane fee', false, 'ann', now() - interval '2 days'),
  (1, 'The map is blank on small screens', true, 'bob', now() - interval '3 days'),
  (2, 'Frost warnings arrive twice', false, 'cy', now() - interval '2 hours'),
  (2, 'Export the harvest by row', false, 'bob', now() - interval '1 day');

INSERT INTO comments (issue_id, body, author, created_at)
SELECT i.id, c.body, c.author, i.created_at + c.later
FROM issues i JOIN (VALUES
  ('Tide%', 'We store local time without a zone.', 'bob', interval '10 minutes'),
  ('Tide%', 'Then the import needs the same fix.', 'ann', interval '20 minutes'),
  ('Invoices%', 'Only when the crane was booked afterwards.', 'bob', interval '1 hour'),
  ('Frost%', 'Once for each sensor, it seems.', 'bob', interval '30 minutes')
) AS c (title, body, author, later) ON i.title LIKE c.title;
