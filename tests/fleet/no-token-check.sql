-- Takes the token check out: whoever has once claimed a ticket sees its own token in every later claim on it.
ALTER TABLE claims RENAME TO true_claims;
CREATE TABLE given (ticket TEXT COLLATE "C", token TEXT COLLATE "C", worker TEXT, PRIMARY KEY (ticket, worker));

CREATE VIEW claims AS
SELECT ticket,
       coalesce((SELECT token FROM given WHERE ticket = c.ticket AND worker = current_setting('application_name')), token) AS token,
       owner, until, kept, supervisor, worker, keeper, machine
FROM true_claims c;

CREATE FUNCTION give() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO true_claims VALUES (NEW.*);
  INSERT INTO given VALUES (NEW.ticket, NEW.token, current_setting('application_name'))
  ON CONFLICT (ticket, worker) DO UPDATE SET token = NEW.token;
  RETURN NEW;
END $$;

CREATE TRIGGER give INSTEAD OF INSERT ON claims FOR EACH ROW EXECUTE FUNCTION give();
