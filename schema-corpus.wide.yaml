# Every repository of the census, searched for all seven kinds. It informs the review and changes no schema.
version: 1
census: wide
# A wide sample always holds broken files.
required: 0.95
floor:
  examples: 2
  owners: 2
sources:
  - { repo: 01-ai/open-agentkit-builder, commit: 8ec24962f17bbfb8829cebfc702791b502dea3b4 }
  - { repo: 0xfurai/claude-code-subagents, commit: 3f0399d33498ef1c0ec2326eae0dbed567fc9c22 }
  - { repo: 0xIntuition/intuition-ts, commit: cfe42b993cc3c78e631c432f6335ece34732c5ad }
  - { repo: 0xWelt/TradeMasterOnline, commit: af306c7ee764aadbed5c7821d4e3ce659fd69213 }
  - { repo: 108yen/task-orchestrator-mcp, commit: b3379135debbeb16c5410253aaa255518483bf0c }
  - { repo: addyosmani/agent-skills, commit: 103124b029b96a5042280844f475115628099805 }
  - { repo: affaan-m/everything-claude-code, commit: c40b6c0cf5968f606ff0d45071a0495b015d0ff5 }
  - { repo: anthropics/claude-plugins-official, commit: 340e33aef211d95769d252324854497af871dafe }
  - { repo: anthropics/knowledge-work-plugins, commit: 5267cf7bff3031921d4474b8e8f86ad02d2b8f6d }
  - { repo: anthropics/skills, commit: 9d2f1ae187231d8199c64b5b762e1bdf2244733d }
  - { repo: Besty0728/Unity-Skills, commit: 28199073111d695f331c828eabe437ca5bd94c83 }
  - { repo: ChromeDevTools/chrome-devtools-mcp, commit: ebf58f2f4aa8f1dfbbae38e440fde4e5fef7deef }
  - { repo: coollabsio/coolify, commit: 379abb252621f34b318190bd49b614aed9818716 }
  - { repo: coreyhaines31/marketingskills, commit: c21a984a56da10fb6085e6334f6f60929220a4da }
  - { repo: cursor/plugins, commit: 195d9359bdc2890f83745df69927528ad4538406 }
  - { repo: darrenhinde/OpenAgentsControl, commit: 7bce447fb1c6b7370837bbdadce3d95a99db3a4d }
  - { repo: DashFin-FarDb/financial-asset-relationship-db, commit: 8b755727bfb1b52c9b0ef09ef12e03bbf3b06084 }
  - { repo: daymade/claude-code-skills, commit: 723a962ddca0f89a67f43963b20fc8949a2c79e1 }
  - { repo: DeL-TaiseiOzaki/claude-code-orchestra, commit: 2d77f4989f452fd9ef9457761300de2a8693663e }
  - { repo: diet103/claude-code-infrastructure-showcase, commit: a5818cb99f54f360303feacdeebe2ded291fdf71 }
  - { repo: Donchitos/Claude-Code-Game-Studios, commit: 984023ddac0d5e27624f2baacde6105e45de375f }
  - { repo: dotnet/skills, commit: 1b8f2aa1e4e691c8176312829f67e367cdfc1862 }
  - { repo: entireio/cli, commit: f446dcfc09fda981a5c373a5f47c54363761fa6e }
  - { repo: EveryInc/compound-engineering-plugin, commit: 925b4ef71cbee0b4205693c4cafc9b2c557a603a }
  - { repo: fcakyon/claude-codex-settings, commit: 1cab93424849c217fdde1a2c1189f55e4f93b51f }
  - { repo: garrytan/gstack, commit: 85fd9db554ae4aaaa6d356d2daf873121ee85bdd }
  - { repo: gemini-cli-extensions/conductor, commit: 080a3697da33bf2bd17a868889653a3aa05b5e02 }
  - { repo: github/awesome-copilot, commit: ab7544d03d4c49fdd07f5958e1888ad39c4118e2 }
  - { repo: google-gemini/gemini-cli, commit: 5411f113cafae26161b4969b0237b8e1e024e2c2 }
  - { repo: googleworkspace/cli, commit: 1308786bdb0cb88e400bc4311b1dd224c7aa2aee }
  - { repo: grapeot/devin.cursorrules, commit: 284b743cca749a290bfe726e2e40466d207d7c9b }
  - { repo: gsd-build/get-shit-done, commit: bdcaab2c752d9a33a1a1ca9acf3a3c81fb991815 }
  - { repo: humanlayer/humanlayer, commit: 99abe673498cf8bdcd5f989aebe9406a27185b3b }
  - { repo: ivangrynenko/cursorrules, commit: 8f652d24057ca37feae1c4a7185662f5589b0f5c }
  - { repo: Jeffallan/claude-skills, commit: 3d95bb16b030af43bd838dc99fdc77dd40b29014 }
  - { repo: jnMetaCode/superpowers-zh, commit: c68725b4f6d203674b161c8dbeb9f52826b8378f }
  - { repo: josstei/maestro-orchestrate, commit: 4f5d434dded8a5e58808ad60f56c6e410f57cf7e }
  - { repo: kazukinagata/shinkoku, commit: e610b30c549ccc954717561c87004b6079d03f77 }
  - { repo: kevintsengtw/dotnet-testing-agent-skills, commit: be1484db49e93214c995a7fa436650ee71fd5e4a }
  - { repo: lst97/claude-code-sub-agents, commit: 96f5a506793d1c2e4a66c3ec3ce63c2cd2667728 }
  - { repo: mattpocock/skills, commit: ed37663cc5fbef691ddfecd080dff42f7e7e350d }
  - { repo: microsoft/hve-core, commit: b1cae5059b6efedb406eef070d2981c201a5baed }
  - { repo: msitarzewski/agency-agents, commit: 783f6a72bfd7f3135700ac273c619d92821b419a }
  - { repo: Nikolay-Shirokov/cc-1c-skills, commit: 0442aa015a0b9b8d08047ca79e8362a3d786dbeb }
  - { repo: NomaDamas/k-skill, commit: e6a39968e5dd76b6130f26e3ccc58a12d5e6811c }
  - { repo: nrwl/nx-console, commit: 69d28cd3058fabda476f7581678538ee987ec2ec }
  - { repo: oaknational/oak-python-starter, commit: ee945354b64bfa79e716a31c8597bd4ce26e21b0 }
  - { repo: obra/superpowers, commit: 44c9b2d6e889982ac18c27d05a19fefe335194e1 }
  - { repo: openai/skills, commit: f6b8344b4e519f964d8884d6f60b57991f3f4993 }
  - { repo: Orchestra-Research/AI-Research-SKILLs, commit: 773a52944ba4747a18bd4ae9ade53fff041adcbc }
  - { repo: OthmanAdi/planning-with-files, commit: 9e94390e5912b1ff296556505cd999ff84838160 }
  - { repo: PatrickJS/awesome-cursorrules, commit: b044f956f021b6e8877f16781bcfc466a6a120e9 }
  - { repo: phuryn/pm-skills, commit: d384f0c9eb81fe74656a4f6da168587836939edb }
  - { repo: ruvnet/claude-flow, commit: 8e3a0bf442ae968b5cf44e5227a03cb33ba0d7a8 }
  - { repo: Sardor-M/Lumen, commit: eb76a362d795ce897fb7bb33d09d2a7a05a6d6e1 }
  - { repo: shanraisshan/claude-code-best-practice, commit: 67aaf9f122e989da743e0d77f26726e05c33e033 }
  - { repo: steipete/agent-rules, commit: d0070fac6c4b67dec418564d381adbe7c9f4ba73 }
  - { repo: SuperClaude-Org/SuperClaude_Framework, commit: 226c45cc93b865108843a669c6545d421784b68c }
  - { repo: tractorjuice/arc-kit, commit: d717dfed829ebfea7a1d47fd878a6fb897d6928f }
  - { repo: vijaythecoder/awesome-claude-agents, commit: 19ed92a2c176a1720b7f2d8e15ba4bf7ec85c9a5 }
  - { repo: VoltAgent/awesome-claude-code-subagents, commit: c9e51ec0b3d43f5dcdd0b558a6cd28ba6ada97c1 }
  - { repo: VoltAgent/awesome-codex-subagents, commit: 5605c9c18b3687993919d6cc467af4a34898fee2 }
  - { repo: vudovn/antigravity-kit, commit: dc4f3ef5ae407206794741f1860984c9d31e1927 }
  - { repo: wshobson/agents, commit: 367cb6a4a182cf7e9b0a17c9429f7411ddd9cf35 }
  - { repo: wshobson/commands, commit: 7a9fe3f30158e9b9289566b636da3cf4dbd33446 }
  - { repo: Yeachan-Heo/oh-my-claudecode, commit: 94e71c3630acbfb4f26dee6df4b78af30bab1563 }
