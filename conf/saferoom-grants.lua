-- Sends granted assets, under lighttpd's mod_magnet and Apache's mod_lua alike.
--
-- A grant is a file that the preview program wrote once it had verified a link. It holds all that
-- goes into a reply, so nothing is decided here: a request that the grant does not answer exactly
-- goes on to the program. handlers/preview/granting.c describes the format.

-- mod_magnet runs this whole file for each request, and keeps only what is put in _G. When the file
-- is replaced, it keeps _G but makes a new `lighty`, and the old one then points to freed memory.
if lighty and _G.saferoom_lighty == lighty then
    return _G.saferoom_physical_path()
end

local abs, open, pairs, time, tonumber = math.abs, io.open, pairs, os.time, tonumber
local char, find, gmatch, gsub = string.char, string.find, string.gmatch, string.gsub
local match, sub = string.match, string.sub

local FORMAT = "1"
local PREFIX, TOKEN_LENGTH = "/c/", 86
local ROOT_LENGTH = #PREFIX + TOKEN_LENGTH + 1
-- Bytes of grants to keep parsed. lighttpd has one Lua state, and Apache a few in each process.
local ROOM = (lighty and 4 or 1) * 1024 * 1024
-- Far more than the files of any rev need.
local LARGEST_GRANT = 16 * 1024 * 1024
local READS = { GET = true, HEAD = true }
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
local parsed, parsed_bytes, tidied_at = {}, 0, 0

local function keep(root, grant)
    local now = time()

    if now ~= tidied_at then
        parsed_bytes, tidied_at = 0, now
        for other_root, other in pairs(parsed) do
            if now < other.till then
                parsed_bytes = parsed_bytes + #other.text
            else
                parsed[other_root] = nil
            end
        end
    end
    if parsed_bytes > ROOM then
        parsed, parsed_bytes = {}, 0
    end
    parsed[root], parsed_bytes = grant, parsed_bytes + #grant.text
end

local function parse(spool, root, path, text)
    local stamp, format, made_in, from, till, token, host, prefix, fresh_for, rest =
        match(text, "^((%d+) (%S+) (%d+) (%d+) (%S+)\n)(%S+)\n(%x+/%x+%-)\n(%d+)\n\n()")
    local headers_end = rest and find(text, "\n\n", rest, true)
    local encodings_end = headers_end and find(text, "\n\n", headers_end + 2, true)

    if not encodings_end or format ~= FORMAT or made_in ~= boot
        or PREFIX .. token .. "/" ~= root then
        return nil
    end

    local grant = {
        path = path, text = text, stamp = stamp, host = host, prefix = spool .. prefix,
        from = tonumber(from), till = tonumber(till), fresh_for = tonumber(fresh_for),
        headers = {}, encodings = {}, files = {}, files_at = encodings_end + 1,
    }

    for name, value in gmatch(sub(text, rest, headers_end), "([^:]+): ([^\r]*)\r\n") do
        grant.headers[#grant.headers + 1] = name
        grant.headers[#grant.headers + 1] = value
    end
    for encoding, accepted in gmatch(sub(text, headers_end + 2, encodings_end), "(%a*)\t(.-)\n") do
        grant.encodings[accepted] = encoding
    end
    keep(root, grant)
    return grant
end

-- As in core/base/grant_files.c.
local function path_of_grant(spool, root)
    local token = match(root, "^" .. PREFIX .. "([%w_-]+)/$")

    return token and spool .. "grants-" .. sub(token, 42, 42) .. "/" .. token
end

-- The file is opened for every request, past any cache of the server's: that it is still there is
-- what shows that the link has not been revoked.
local function read_grant(spool, root)
    local grant = parsed[root]
    local path = grant and grant.path or path_of_grant(spool, root)
    local file = path and open(path)

    if not file then
        return nil
    end
    file:setvbuf("no")
    if not grant or file:read(#grant.stamp) ~= grant.stamp then
        local size = file:seek("end")

        file:seek("set")
        grant = size and size <= LARGEST_GRANT and parse(spool, root, path, file:read(size) or "")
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
        if find(gsub(path, "%%%x%x", "-"), "%", 1, true) then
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

    local type, compressed, tag, destination, shape =
        match(grant.text, "^([^\t]+)\t(%d)\t(%x+)\t(%a*)\t([%w-]*)\n", last + 1)

    file = type and {
        type = type, compressed = compressed == "1", tag = tag, destination = destination,
        shape = shape,
    }
    grant.files[path] = file
    return file
end

-- Nearly every request for a file wants what the one before it did, so that reply is kept.
local function reply_for(grant, file, shape, encoding)
    local reply = file.reply

    if not reply or reply.shape ~= shape or reply.encoding ~= encoding then
        local tag = file.tag .. shape .. (encoding == "" and "" or "-") .. encoding

        reply = {
            grant = grant, shape = shape, encoding = encoding, type = file.type,
            copy = grant.prefix .. tag, etag = '"' .. tag .. '"',
        }
        file.reply = reply
    end
    return reply
end

-- Gives the reply to a request with the headers `asked`, and whether the client holds it; or nothing.
local function find_reply(spool, now, method, target, asked)
    local destination = asked["Sec-Fetch-Dest"]
    local grant = READS[method] and not PAGES[destination] and not asked["Range"]
        and read_grant(spool, sub(target, 1, ROOT_LENGTH))

    if not grant or now < grant.from or now >= grant.till or asked["Host"] ~= grant.host then
        return nil
    end

    local query = find(target, "?", 1, true)
    local file = find_file(grant, sub(target, ROOT_LENGTH + 1, query and query - 1))
    local encoding = file and ""

    if file and file.compressed then
        encoding = grant.encodings[asked["Accept-Encoding"] or ""]
    end
    if not encoding then
        return nil
    end

    local shape = destination == file.destination and file.shape or ""
    local reply = reply_for(grant, file, shape, encoding)
    local held = asked["If-None-Match"]

    if not held or held == reply.etag then
        return reply, held
    end
end

local function add_headers(headers, reply, held)
    local list = reply.grant.headers

    for i = 1, #list, 2 do
        headers[list[i]] = list[i + 1]
    end
    if not held and reply.encoding ~= "" then
        headers["Content-Encoding"] = reply.encoding
    end
end

-- A copy that has long been unused goes to the program, which marks it as in use again.
local function is_fresh(reply, now, mtime)
    return abs(now - mtime) < reply.grant.fresh_for
end

if lighty then
    -- These stand for whichever request is being served.
    local r, stat = lighty.r, lighty.c.stat
    local attributes, asked, headers, body = r.req_attr, r.req_header, r.resp_header, r.resp_body
    local spool = gsub(attributes["physical.doc-root"], "none/?$", "")

    local function add_body(reply, now)
        if reply.seen_at ~= now then
            local copy = stat(reply.copy)

            if not copy or not is_fresh(reply, now, copy.st_mtime) then
                return false
            end
            reply.seen_at, reply.body = now, reply.body or { { filename = reply.copy } }
        end
        body.add(reply.body)
        return body.bytes_in > 0
    end

    function _G.saferoom_physical_path()
        local now = time()
        local method, target = attributes["request.method"], attributes["request.orig-uri"]
        local reply, held = find_reply(spool, now, method, target, asked)

        if not reply or not (held or add_body(reply, now)) then
            return 0
        end
        add_headers(headers, reply, held)
        headers["ETag"] = reply.etag
        if held then
            return 304
        end
        headers["Content-Type"] = reply.type
        return 200
    end

    _G.saferoom_lighty = lighty
    return _G.saferoom_physical_path()
end

local APR_FINFO_MTIME, MICROSECONDS = 0x10, 1000000
local spool

function translate_name(r)
    spool = spool or r.document_root .. "/spool/"

    local now = time()
    local reply, held = find_reply(spool, now, r.method, r.unparsed_uri, r.headers_in)
    local copy = reply and not held and r:stat(reply.copy, APR_FINFO_MTIME)

    if not (held or copy and is_fresh(reply, now, copy.mtime / MICROSECONDS)) then
        return apache2.DECLINED
    end

    local headers = r.err_headers_out

    add_headers(headers, reply, held)
    if held then
        headers["ETag"] = reply.etag
        return 304
    end
    -- From here on, it is like a file that the program has handed over.
    headers["Saferoom-Type"], headers["Saferoom-ETag"] = reply.type, reply.etag
    r.subprocess_env["REDIRECT_STATUS"] = "200"
    r.filename = reply.copy
    return apache2.OK
end
