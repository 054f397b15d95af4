-- The parts of the standard library that we replace still behave as Lua's do.
local t = require "tests.check"

local co = coroutine.create(function(a, b)
  local ok, c = pcall(coroutine.yield, a + b, nil)
  error { ok, c }
end)
t.equal(table.pack(coroutine.resume(co, 1, 2)), { true, 3, n = 3 })
t.equal({ coroutine.resume(co, "c") }, { false, { true, "c" } })
t.equal({ coroutine.resume(co) }, { false, "cannot resume dead coroutine" })
t.equal({ coroutine.resume(coroutine.running()) }, { false, "cannot resume non-suspended coroutine" })
t.fails("thread expected", coroutine.resume, 1)
t.fails("running coroutine", coroutine.close, coroutine.running())

local closed = 0
local function guarded(action)
  local _ <close> = setmetatable({}, { __close = function() closed = closed + 1 end })
  action()
end
t.fails("inside", coroutine.wrap(guarded), function() error "inside" end)
co = coroutine.create(guarded)
coroutine.resume(co, coroutine.yield)
t.equal({ coroutine.close(co), closed }, { true, 2 })

local function nest(depth) return depth == 0 and 0 or 1 + coroutine.wrap(nest)(depth - 1) end
t.equal(nest(150), 150)

t.equal({ os.execute "exit 3" }, { nil, "exit", 3 })
if not t.is_windows then t.equal({ os.execute "kill -9 $$" }, { nil, "signal", 9 }) end
t.equal({ os.execute(), os.execute "true" }, { true, true, "exit", 0 })

-- A name that is only looked at is nil, so a script can ask what this release has.
t.equal({ lab.mapp, lab.rng(1).randon }, {})
t.fails("did you mean 'random'?", function() return lab.rng(1):randon() end)
t.fails("with a colon", function() return lab.rng(1).random(6) end)
