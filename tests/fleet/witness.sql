-- The database's own record of which worker wrote what about a ticket. Writers take turns, so seq is their order.
CREATE TABLE public.writes (seq BIGSERIAL, ticket TEXT, what TEXT, worker TEXT DEFAULT current_setting('application_name'));

CREATE FUNCTION public.witness() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE written JSONB := to_jsonb(NEW);
BEGIN
  INSERT INTO public.writes (ticket, what)
  VALUES (coalesce(written ->> 'ticket', written ->> 'id'), coalesce(written ->> 'event', TG_TABLE_NAME));
  RETURN NULL;
END $$;

CREATE TRIGGER witness AFTER INSERT ON events FOR EACH ROW EXECUTE FUNCTION public.witness();
CREATE TRIGGER witness AFTER INSERT ON intents FOR EACH ROW EXECUTE FUNCTION public.witness();
CREATE TRIGGER witness AFTER UPDATE OF results ON tickets FOR EACH ROW EXECUTE FUNCTION public.witness();
