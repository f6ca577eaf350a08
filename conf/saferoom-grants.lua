-- Sends granted assets, under lighttpd's mod_magnet and Apache's mod_lua alike.
--
-- A grant is a file that the preview program wrote once it had verified a link. It holds all that
-- goes into a reply, so nothing is decided here: a request that the grant does not answer exactly
-- goes on to the program. handlers/preview/granting.c describes the format.

-- mod_magnet runs this whole file for each request, and keeps only what is put in _G.
if _G.saferoom_physical_path then
    return _G.saferoom_physical_path(lighty.r, lighty.c.stat)
end

local abs, open, time, tonumber = math.abs, io.open, os.time, tonumber
local char, find, gmatch, gsub = string.char, string.find, string.gmatch, string.gsub
local match, sub = string.match, string.sub

local FORMAT = "1"
local PREFIX, TOKEN_LENGTH = "/c/", 86
local TOKEN_END = #PREFIX + TOKEN_LENGTH
-- Bytes of grants to keep parsed. lighttpd has one Lua state, and Apache one a thread.
local ROOM = lighty and 1024 * 1024 or 128 * 1024
-- The program alone knows what to do with these.
local PAGES = { document = true, iframe = true }

local function read_boot()
    local file = open("/proc/sys/kernel/random/boot_id")
    local id = file and file:read("*l")

    if file then
        file:close()
    end
    return id
end

local boot = read_boot()
local parsed, parsed_bytes = {}, 0

local function parse(token, stamp, text)
    local format, made_in, from, till, named = match(stamp, "^(%S+) (%S+) (%d+) (%d+) (%S+)$")
    local host, folder, fresh_for, headers, encodings, files =
        match(text, "^([^\n]+)\n(%x+/%x+%-)\n(%d+)\n\n(.-\n)\n(.-\n)()\n")

    if format ~= FORMAT or made_in ~= boot or named ~= token or not files then
        return nil
    end

    local grant = {
        stamp = stamp, from = tonumber(from), till = tonumber(till), host = host, folder = folder,
        fresh_for = tonumber(fresh_for), headers = {}, encodings = {}, text = text,
        files_at = files, files = {},
    }

    for name, value in gmatch(headers, "([^:]+): ([^\r]*)\r\n") do
        grant.headers[#grant.headers + 1] = name
        grant.headers[#grant.headers + 1] = value
    end
    for encoding, accepted in gmatch(encodings, "(%a*)\t([^\n]*)\n") do
        grant.encodings[accepted] = encoding
    end
    if parsed_bytes > ROOM then
        parsed, parsed_bytes = {}, 0
    end
    parsed[token], parsed_bytes = grant, parsed_bytes + #text
    return grant
end

-- The file is opened for every request, and past any cache of the server's: that it is still there
-- is what shows that the link has not been revoked.
local function read_grant(spool, token)
    local grant = parsed[token]
    local file = (grant or find(token, "^[%w_-]+$")) and open(spool .. "grants/" .. token)

    if not file then
        return nil
    end

    local stamp = file:read("*l")

    if not grant or grant.stamp ~= stamp then
        grant = stamp and parse(token, stamp, file:read("*a"))
    end
    file:close()
    return grant
end

local function decode(hex)
    return char(tonumber(hex, 16))
end

-- A request's path is only ever a key into the grant's list, never part of a name on the disk.
local function find_file(grant, path)
    if find(path, "%", 1, true) then
        if find(gsub(path, "%%%x%x", ""), "%", 1, true) then
            return nil
        end
        path = gsub(path, "%%(%x%x)", decode)
    end

    local file = grant.files[path]

    if file or find(path, "%c") then
        return file
    end

    local _, last = find(grant.text, "\n" .. path .. "\t", grant.files_at, true)

    if not last then
        return nil
    end

    local type, compress, tag, destination, shape =
        match(grant.text, "^([^\t]+)\t(%d)\t(%x+)\t(%a*)\t([%w-]*)\n", last + 1)

    file = type and {
        type = type, compress = compress == "1", tag = tag, destination = destination, shape = shape,
    }
    grant.files[path] = file
    return file
end

-- Gives the grant, the copy's path, and the reply's type, encoding and ETag; or nothing.
local function find_reply(spool, now, target, asked)
    local destination = asked["Sec-Fetch-Dest"]

    if PAGES[destination] or asked["Range"] or sub(target, 1, #PREFIX) ~= PREFIX
        or sub(target, TOKEN_END + 1, TOKEN_END + 1) ~= "/" then
        return nil
    end

    local grant = read_grant(spool, sub(target, #PREFIX + 1, TOKEN_END))

    if not grant or now < grant.from or now >= grant.till or asked["Host"] ~= grant.host then
        return nil
    end

    local file = find_file(grant, sub(target, TOKEN_END + 2, (find(target, "?", 1, true) or 0) - 1))
    local encoding = file and (file.compress and grant.encodings[asked["Accept-Encoding"] or ""]
        or not file.compress and "")

    if not encoding then
        return nil
    end

    local tag = destination == file.destination and file.tag .. file.shape or file.tag

    if encoding ~= "" then
        tag = tag .. "-" .. encoding
    end
    return grant, spool .. grant.folder .. tag, file.type, encoding ~= "" and encoding,
        '"' .. tag .. '"'
end

local function add_headers(grant, headers)
    local list = grant.headers

    for i = 1, #list, 2 do
        headers[list[i]] = list[i + 1]
    end
end

local function is_read(method)
    return method == "GET" or method == "HEAD"
end

if lighty then
    local root, spool

    function _G.saferoom_physical_path(r, stat)
        local attributes, asked, now = r.req_attr, r.req_header, time()

        if not is_read(attributes["request.method"]) then
            return 0
        end
        if root ~= attributes["physical.doc-root"] then
            root = attributes["physical.doc-root"]
            spool = match(root, "^(.*/)none/?$")
        end

        local grant, path, type, encoding, etag =
            find_reply(spool or "/nonexistent/", now, attributes["request.orig-uri"], asked)
        local held = grant and asked["If-None-Match"]

        if not grant or held and held ~= etag then
            return 0
        end

        local headers = r.resp_header

        if not held then
            local copy = stat(path)

            if not copy or abs(now - copy.st_mtime) >= grant.fresh_for then
                return 0
            end
            r.resp_body.add({ { filename = path } })
            if r.resp_body.bytes_in ~= copy.st_size then
                return 0
            end
            headers["Content-Type"] = type
            if encoding then
                headers["Content-Encoding"] = encoding
            end
        end
        headers["ETag"] = etag
        add_headers(grant, headers)
        return held and 304 or 200
    end

    return _G.saferoom_physical_path(lighty.r, lighty.c.stat)
end

local APR_FINFO_MTIME = 0x10

function translate_name(r)
    if not is_read(r.method) then
        return apache2.DECLINED
    end

    local asked, now = r.headers_in, time()
    local grant, path, type, encoding, etag =
        find_reply(r.document_root .. "/spool/", now, r.unparsed_uri, asked)
    local held = grant and asked["If-None-Match"]

    if not grant or held and held ~= etag then
        return apache2.DECLINED
    end

    local headers = r.err_headers_out

    if held then
        add_headers(grant, headers)
        headers["ETag"] = etag
        return 304
    end

    local copy = r:stat(path, APR_FINFO_MTIME)

    if not copy or abs(now - copy.mtime / 1000000) >= grant.fresh_for then
        return apache2.DECLINED
    end
    -- From here on, it is like a file that the program has handed over.
    add_headers(grant, headers)
    headers["Saferoom-Type"], headers["Saferoom-ETag"] = type, etag
    if encoding then
        headers["Content-Encoding"] = encoding
    end
    r.subprocess_env["REDIRECT_STATUS"] = "200"
    r.filename = path
    return apache2.OK
end
