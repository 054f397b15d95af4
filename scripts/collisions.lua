-- Collides two gliders in every way, and lists what they make.
--
-- One glider flies south-east. The other comes at it head-on or from the side, on every lane and with
-- every delay. Two collisions are the same if one is a turn, a mirror image or a later view of the other.

local options = lab.options({
  all = { default = false, help = "List every collision, not just the first of each outcome" },
  json = { default = false, help = "Print every collision as JSON" },
}, { usage = "" })

local SHAPE = { position = false, orientation = false }
local APPROACHES = { { name = "90°", turns = 1, x = 40, y = 0 }, { name = "head-on", turns = 2, x = 40, y = 40 } }
local glider = life.parse "bo$2bo$3o!"

---The gliders in the last generation in which each is still just as it would be alone; nil if they miss.
---@param a life.Universe
---@param b life.Universe
---@return life.Universe?
local function brink(a, b)
  local both = a | b
  for _ = 1, 160 do
    local before = both:clone()
    if both:step() ~= a:step() | b:step() then return before:set_generation(0) end
  end
end

---@param census table<string, integer>
---@return string
local function describe(census)
  local parts = {}
  for apgcode, count in lab.sorted(census) do
    parts[#parts + 1] = (count > 1 and count .. " " or "") .. (life.name(apgcode) or apgcode)
  end
  return #parts > 0 and table.concat(parts, ", ") or "nothing"
end

local seen, collisions = {}, {}
for _, approach in ipairs(APPROACHES) do
  for lane = -16, 16 do
    for delay = 0, 7 do
      local other = glider:clone():step(delay):rotate(approach.turns)
      local pair = brink(glider:clone(), other:shift(approach.x, approach.y + lane))
      if pair and not seen[pair:hash(SHAPE)] then
        seen[pair:hash(SHAPE)] = true
        local ash = pair:clone()
        local lifespan, census = ash:stabilize(), ash:census()
        local rle = pair:rle { header = false }
        collisions[#collisions + 1] = { approach = approach.name, lifespan = lifespan, census = census, rle = rle }
      end
    end
  end
end
if options.json then return print(lab.json.encode(collisions)) end

local by_outcome, outcomes = {}, 0
for _, collision in ipairs(collisions) do
  local outcome = describe(collision.census)
  if not by_outcome[outcome] then
    by_outcome[outcome], outcomes = {}, outcomes + 1
  end
  table.insert(by_outcome[outcome], collision)
end

print(("Two gliders collide in %d ways, with %d outcomes."):format(#collisions, outcomes))
for outcome, ways in lab.sorted(by_outcome) do
  print(("\n%s (%d %s)"):format(outcome, #ways, #ways == 1 and "way" or "ways"))
  for i = 1, options.all and #ways or 1 do
    print(("  %s, settled after %d: %s"):format(ways[i].approach, ways[i].lifespan, ways[i].rle))
  end
end
