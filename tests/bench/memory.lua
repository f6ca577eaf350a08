-- For wrk: sends the NUL-separated requests of a file in turn, with a new number for each "@@@@@@@@".
local requests, sent = {}, 0

function init(args)
    local file = assert(io.open(args[1], "rb"))

    for request in file:read("*a"):gmatch("%Z+") do
        requests[#requests + 1] = request
    end
    sent = tonumber(args[2])
end

function request()
    sent = sent + 1
    return (requests[sent % #requests + 1]:gsub("@@@@@@@@", tostring(10000000 + sent)))
end
