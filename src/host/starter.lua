-- How long does a random patch of Life last at each density?
--
-- Run it with `gridlab experiment.lua`, and change it into your own question.

local options = lab.options({
  trials = { default = 200, min = 1, help = "Patches to try at each density" },
  size = { default = 12, min = 1, help = "The side of a patch" },
}, { job = true })

---Runs on every core, so it returns its findings rather than storing them.
---@param density number
---@return {density: number, mean: number}
local function measure(density)
  local total, limit = 0, 20000
  for seed = 1, options.trials do
    local patch = life.random { width = options.size, height = options.size, density = density, seed = seed }
    total = total + (patch:stabilize { limit = limit } or limit)
  end
  return { density = density, mean = total / options.trials }
end

for _, result in ipairs(lab.map({ 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8 }, measure, options.job)) do
  print(("density %.1f: %4.0f generations"):format(result.density, result.mean))
end
