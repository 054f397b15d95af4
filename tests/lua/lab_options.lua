local t = require "tests.check"

local flags = {
  max_size = { default = 10, min = 1 },
  ratio = { default = 0.5 },
  mode = { default = "fast", choices = { "fast", "slow" } },
  output = { short = "o" },
  color = { default = true },
  quiet = { default = false, short = "q" },
}
local function parse(...) return lab.options(flags, { args = { ... } }) end

t.equal({ parse() }, { { max_size = 10, ratio = 0.5, mode = "fast", color = true, quiet = false }, {} })
t.equal(
  { parse("a", "--max-size=2^10", "--ratio", "-1", "--no-color", "-qo", "x", "--mode", "slow", "-", "--", "--b") },
  { { max_size = 1024, ratio = -1, mode = "slow", color = false, quiet = true, output = "x" }, { "a", "-", "--b" } }
)
t.equal(math.type(parse("--max-size", "1e6").max_size), "integer")
t.fails("--max-size", parse, "--max-sise", "1")
t.fails("expected 1 or more", parse, "--max-size", "0")
t.fails("expected a number", parse, "--ratio", "nan")
t.fails("fast, slow", parse, "--mode", "warp")
t.fails("a value is required", parse, "-o")
t.fails("PIECES", lab.options, {}, { usage = "BOX PIECES", args = { "a" } })
t.fails("unexpected argument 'c'", lab.options, {}, { usage = "BOX [PIECES]", args = { "a", "b", "c" } })

t.fails("did you mean 'default'?", lab.options, { n = { defualt = 1 } })
t.fails("is taken", lab.options, { shard = {} }, { job = true })
t.fails("must come last", lab.options, {}, { usage = "[A] B" })
t.equal(lab.options({ height = { default = 1, short = "h" } }, { args = { "-h", "4" } }).height, 4)

local job = lab.options({}, { job = true, args = { "--shard", "2/3", "--checkpoint", "c", "--threads", "4" } }).job
t.equal(job, { shard = { 2, 3 }, checkpoint = "c", threads = 4 })
