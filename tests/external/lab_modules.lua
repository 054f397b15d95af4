-- C modules, here Debian's lua-lpeg, load in the host and in workers.
local t = require "tests.check"
local lpeg = require "lpeg"

local function digits(text) return lpeg.match(lpeg.C(lpeg.R "09" ^ 1), text) end
t.equal(digits "12o", "12")
t.equal(lab.map({ "3b", "45$" }, digits), { "3", "45" })
