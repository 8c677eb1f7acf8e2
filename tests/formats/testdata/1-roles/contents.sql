-- The first release ran this, and made backup.gz of the result.
CREATE ROLE eddy_web LOGIN;
CREATE ROLE clerk IN ROLE eddy_web;
CREATE TABLE ledger (id int);
GRANT SELECT ON ledger TO eddy_web;
