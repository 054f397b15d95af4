-- Says what Life patterns are, or else what they settle into.
--
-- A PATTERN is a file, a name from the library, RLE or an apgcode, or - for standard input.

local options, patterns = lab.options({
  rule = { help = "Run in this rule, not the pattern's own" },
  max_period = { default = 4096, min = 1, value = "N", help = "The longest period to look for" },
  limit = { default = 30000, min = 0, value = "N", help = "How many generations to wait for it to settle" },
  json = { default = false, help = "Print JSON, an object a line" },
}, { usage = "PATTERN..." })

---@param identity life.Identity
---@return string
local function describe(identity)
  local text = identity.kind
  if identity.period > 1 then
    text = ("%s of period %d"):format(text, identity.period)
  end
  if identity.kind == "spaceship" then
    text = ("%s, moving (%d, %d)"):format(text, identity.dx, identity.dy)
  end
  return text
    .. (identity.apgcode and ", " .. identity.apgcode or "")
    .. (identity.name and " (" .. identity.name .. ")" or "")
end

for _, pattern in ipairs(patterns) do
  local u = life.open(pattern, { rule = options.rule })
  local identity = u:identify({ max_period = options.max_period })
  local lifespan = not identity and u:stabilize({ limit = options.limit }) or nil
  local census = lifespan and u:census({ max_period = options.max_period })
  if options.json then
    print(lab.json.encode({ pattern = pattern, identity = identity, lifespan = lifespan, census = census }))
  elseif identity then
    print(("%s: %s"):format(pattern, describe(identity)))
  elseif census then
    print(("%s: %s at generation %d"):format(pattern, next(census) and "settles" or "dies", lifespan))
    for apgcode, count in lab.sorted(census) do
      local name = u:rule() == "B3/S23" and life.name(apgcode)
      print(("%8d %s%s"):format(count, apgcode, name and " (" .. name .. ")" or ""))
    end
  else
    print(("%s: has not settled by generation %d, with %d cells"):format(pattern, u:generation(), u:population()))
  end
end
