# Turns the `-- name: x` blocks of sql/queries into C: the enum if part=h, else the texts.
/^-- name: / { names[++count] = $3; next }
/^[ \t]*(--|$)/ { next }
{
    gsub(/\\/, "&&")
    gsub(/["?]/, "\\\\&")
    texts[count] = texts[count] "\n    \"" $0 "\\n\""
}
END {
    print "/* Generated from sql/queries. */"
    if (part == "h") {
        print "#pragma once\nenum query {"
        for (i = 1; i <= count; i++) print "    Q_" names[i] ","
        print "    QUERY_COUNT\n};"
        print "extern const char *const query_names[QUERY_COUNT];"
        print "extern const char *const query_texts[QUERY_COUNT];"
    } else {
        print "#include \"sql/queries.h\"\nconst char *const query_names[] = {"
        for (i = 1; i <= count; i++) print "    \"" names[i] "\","
        print "};\nconst char *const query_texts[] = {"
        for (i = 1; i <= count; i++) print texts[i] ","
        print "};"
    }
}
