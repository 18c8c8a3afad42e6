version: "2"

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nolintlint, revive, rowserrcheck, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    nolintlint: { require-explanation: true, require-specific: true }
    errcheck:
      exclude-functions: [(*os.Root).Close]
    # Imports point down the list of layers in docs/architecture.md, never up.
    depguard:
      rules:
        cli:
          files: ["**/internal/**", "!**/internal/cli/**", "!$test"]
          deny: [{ pkg: pear/internal/cli, desc: only cmd/pear imports the command line }]
        views:
          files: ["**/internal/**", "!**/internal/cli/**", "!**/internal/term/**", "!**/internal/web/**", "!$test"]
          deny:
            - { pkg: pear/internal/term, desc: only the command line imports a view }
            - { pkg: pear/internal/web, desc: only the command line imports a view }
        eval:
          files: ["**/internal/**", "!**/internal/{cli,term,web,demo,eval}/**", "!$test"]
          deny: [{ pkg: pear/internal/eval, desc: evals stand above the workflows }]
        workflows:
          files: ["**/internal/**", "!**/internal/{cli,term,web,demo,eval,workflow}/**", "!$test"]
          deny: [{ pkg: pear/internal/workflow, desc: workflows stand above the engine }]
        workflows-decide:
          files: ["**/internal/workflow/**", "!$test"]
          deny:
            - { pkg: database/sql, desc: a workflow holds no SQL }
            - { pkg: os/exec, desc: a workflow starts no process itself }
        engine:
          files: ["**/internal/**", "!**/internal/{cli,term,web,demo,eval,workflow,engine}/**", "!$test"]
          deny: [{ pkg: pear/internal/engine, desc: the engine stands above its parts }]
        referee:
          files: ["**/internal/**", "!**/internal/{cli,term,web,demo,eval,workflow,engine,hook,referee}/**", "!$test"]
          deny: [{ pkg: pear/internal/referee, desc: the referee stands above what it runs and reads }]
        referee-knows-no-agent:
          files: ["**/internal/{referee,testrun,inspect,syntax,plan,prompt,workspace,process,config,text,fault}/**", "!$test"]
          deny: [{ pkg: pear/internal/agent, desc: only the engine and what is above it know agents }]
        readers:
          files: ["**/internal/{syntax,plan,prompt,workspace,process,store,config,text,fault}/**", "!$test"]
          deny:
            - { pkg: pear/internal/testrun, desc: this is a lower layer }
            - { pkg: pear/internal/inspect, desc: this is a lower layer }
        ground:
          files: ["**/internal/{workspace,process,store,config,text,fault}/**", "!$test"]
          deny:
            - { pkg: pear/internal/syntax, desc: this is a lower layer }
            - { pkg: pear/internal/plan, desc: this is a lower layer }
            - { pkg: pear/internal/prompt, desc: this is a lower layer }
        bedrock:
          files: ["**/internal/{process,store,config,text,fault}/**", "!$test"]
          deny: [{ pkg: pear/internal/workspace, desc: this is a lower layer }]
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
