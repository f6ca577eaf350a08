-- Mends two ways in which mod_fcgid mishandles a broken upload. The API's virtual host calls it.

-- An input filter. mod_fcgid drops Apache's report of a malformed chunk, and would pass the chunks
-- so far for the whole body. Only a body that reaches its last chunk has its trailers merged, which
-- gives the request a new table of headers. If it has not, the program is told to expect more.
function check_chunks(r)
    local first_headers = r.headers_in
    local length = 0

    coroutine.yield()
    while bucket do
        length = length + #bucket
        coroutine.yield(bucket)
    end
    r.headers_in["Saferoom-Unfinished"] = nil
    first_headers["Saferoom-Unfinished"] = "yes"
    if r.headers_in["Saferoom-Unfinished"] then
        r.subprocess_env["HTTP_SAFEROOM_LENGTH"] = tostring(length + 1)
    end
end

-- The error document for 500, which mod_fcgid also answers when a body is cut off. It rewrites
-- CONTENT_LENGTH once it has read a body, so the virtual host's leading zero shows that it has not.
function explain_failure(r)
    local length = r.subprocess_env["REDIRECT_CONTENT_LENGTH"]
    local cut_off = not length or length:match("^0.")

    r.status = cut_off and 400 or 500
    r.content_type = "application/problem+json"
    r:puts(r.headers_in[cut_off and "Saferoom-Cut-Off" or "Saferoom-Failed"])
    return apache2.OK
end
