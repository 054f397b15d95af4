std = "lua54"
globals = { "life", "iamond", "go", "lab", "help" }
exclude_files = { "target", "benches/peers/target" }
