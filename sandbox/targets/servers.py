"""Holds what the operators of all languages know about servers: their writes, filters, access checks and set-up."""

import re

WRITES = re.compile(
    r"a?(commit|save|add|add_all|delete|destroy|update|upsert|create|insert|merge|write|remove)"
    r"(_(one|many|all))?(One|Many|File|FileSync)?|bulk_?([cC]reate|[uU]pdate)|findByIdAnd(Update|Delete)"
)
SQL = re.compile(
    r"\W*(select\b.*\bfrom|insert\s+(or \w+ )?into|update\s+\S+\s+set|delete\s+from|create\s+table)\b", re.I | re.S
)
SQL_WRITE = re.compile(r"\W*(insert\s+(or \w+ )?into|update\s+\S+\s+set|delete\s+from)\b", re.I)
SQL_WHERE = re.compile(r"\bwhere\b", re.I)
# The filter's parameters stay, so that the statement still runs.
NO_FILTER = r"\g<0> 1 = 1 or"
ACCESS = re.compile(
    r"(login|auth\w*|permissions?|admin|staff\w*|roles?|token|jwt|owner)_?required|passes_?test|is_?(admin|logged_?in)"
    r"|(require|ensure|check|verify|assert|enforce|has)s?_?(auth|login|logged|permission|admin|role|owner|access|token|user)"
    r"|^(auth|authenticate|authori[sz]e|protect)(_?(token|user|middleware|guard))?$|permission_?denied|forbidden|unauthori[sz]ed",
    re.I,
)
# A mutant in one of these functions mostly keeps the server from starting, which says nothing about a test.
SET_UP = re.compile(
    r"(create|make|build|get|init|start|run)_?(app|application|server)|main|bootstrap|lifespan"
    r"|(init|configure|register|setup)_?(logg\w+|db|database|routes|blueprints|extensions|middleware)",
    re.I,
)
SETTING = re.compile(
    r"secret|password|key|port$|host|ur[il]|path|dir|file|folder|debug|env|dsn|prefix|^__|app_name", re.I
)
TIME = re.compile(rb"time|date\b|sleep|interval|expir|ttl|cache|thread|schedul|delay|max_?age|seconds|minutes", re.I)
