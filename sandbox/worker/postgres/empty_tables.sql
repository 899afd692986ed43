-- Empties every table, and turns off triggers and foreign keys for the dump that is loaded next.
set session_replication_role = replica;
-- A server that has left a transaction open would make this wait for ever.
set lock_timeout = '200ms';

do $$
declare
    tables text := (
        select string_agg(format('%I.%I', schemaname, tablename), ', ') from pg_tables
        where schemaname !~ '^(pg_|information_schema$)'
    );
begin
    if tables is not null then
        execute 'truncate ' || tables;
    end if;
end $$;
