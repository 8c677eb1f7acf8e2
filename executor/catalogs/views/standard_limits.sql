-- The numbers and the names are those of the standard's call-level interface. A size of 0 is no fixed limit.

CREATE VIEW information_schema.sql_implementation_info AS
SELECT * FROM (VALUES
  ('2', 'DATA SOURCE NAME', NULL, ''),
  ('13', 'SERVER NAME', NULL, ''),
  ('17', 'DBMS NAME', NULL, 'PostgreSQL'),
  ('18', 'DBMS VERSION', NULL, current_setting('server_version')),
  ('23', 'CURSOR COMMIT BEHAVIOR', 1, NULL),
  ('26', 'DEFAULT TRANSACTION ISOLATION', 2, NULL),
  ('28', 'IDENTIFIER CASE', 3, NULL),
  ('46', 'TRANSACTION CAPABLE', 2, NULL),
  ('85', 'NULL COLLATION', 0, NULL),
  ('94', 'SPECIAL CHARACTERS', NULL, ''),
  ('10003', 'CATALOG NAME', NULL, 'Y'),
  ('10004', 'COLLATING SEQUENCE', NULL, NULL)
) facts (implementation_info_id, implementation_info_name, integer_value, character_value);

CREATE VIEW information_schema.sql_sizing AS
SELECT sizing_id, 'MAXIMUM ' || name AS sizing_name, supported_value FROM (VALUES
  (30, 'COLUMN NAME LENGTH', 63), (31, 'CURSOR NAME LENGTH', 63), (32, 'SCHEMA NAME LENGTH', 63), (34, 'CATALOG NAME LENGTH', 63),
  (35, 'TABLE NAME LENGTH', 63), (107, 'USER NAME LENGTH', 63), (10005, 'IDENTIFIER LENGTH', 63),
  (25004, 'SESSION USER LENGTH', 63), (25005, 'SYSTEM USER LENGTH', 63),
  (97, 'COLUMNS IN GROUP BY', 0), (99, 'COLUMNS IN ORDER BY', 0), (100, 'COLUMNS IN SELECT', 1664), (101, 'COLUMNS IN TABLE', 1600)
) sizes (sizing_id, name, supported_value);
