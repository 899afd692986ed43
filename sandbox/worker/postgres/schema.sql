-- Gives a hash that changes with the schema, but not with the rows.
-- It gives nothing if the database has data that emptying its tables and loading a dump would not put back.
select md5(string_agg(version, ',' order by version))
from (
    select xmin::text as version from pg_depend
    union all select xmin::text from pg_attribute
    union all select xmin::text from pg_proc
    union all select xmin::text from pg_trigger
    union all select xmin::text from pg_enum
    union all select xmin::text from pg_authid
    union all select oid::text from pg_database
) as versions
having not exists (select from pg_class where relkind in ('m', 'f'))
    and not exists (select from pg_largeobject_metadata)
    and not exists (select from pg_trigger where tgenabled in ('A', 'R'))
    and not exists (
        select from pg_depend join pg_class on objid = pg_class.oid
        where classid = 'pg_class'::regclass and deptype = 'e' and relkind = 'r'
    );
