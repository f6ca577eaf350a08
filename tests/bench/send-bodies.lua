-- For wrk. Its arguments are a method, a body, and a prefix for the numbers that replace $n in it.
local method, before, after, prefix
local count = 0

function init(args)
  method, prefix = args[1], args[3]
  before, after = args[2]:match("^(.*)%$n(.*)$")
  before = before or args[2]
end

function request()
  count = count + 1
  return wrk.format(method, nil, nil, after and before .. prefix .. count .. after or before)
end
