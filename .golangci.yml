version: "2"

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nolintlint, revive, rowserrcheck, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    nolintlint: { require-explanation: true, require-specific: true }
    errcheck:
      exclude-functions: [(*os.Root).Close]
    # Imports point down the list of layers in docs/architecture.md, never up. Each rule
    # keeps one layer from every package that is not in it or above it, a new one included.
    depguard:
      rules:
        cli:
          files: ["**/internal/**", "!**/internal/cli/**", "!$test"]
          deny: [{ pkg: pear/internal/cli }]
        term:
          files: ["**/internal/**", "!**/internal/{cli,term,web,demo}/**", "!$test"]
          deny: [{ pkg: pear/internal/term }, { pkg: pear/internal/web }, { pkg: pear/internal/demo }]
        eval:
          files: ["**/internal/**", "!**/internal/{cli,term,web,demo,eval,hook}/**", "!$test"]
          deny: [{ pkg: pear/internal/eval }, { pkg: pear/internal/hook }]
        workflow:
          files: ["**/internal/**", "!**/internal/{cli,term,web,demo,eval,hook,workflow}/**", "!$test"]
          deny: [{ pkg: pear/internal/workflow }]
        task:
          files: ["**/internal/**", "!**/internal/{cli,term,web,demo,eval,hook,workflow,task}/**", "!$test"]
          deny: [{ pkg: pear/internal/task }]
        step:
          files: ["**/internal/**", "!**/internal/{cli,term,web,demo,eval,hook,workflow,task,step}/**", "!$test"]
          deny: [{ pkg: pear/internal/step }]
        engine:
          files: ["**/internal/**", "!**/internal/{cli,term,web,demo,eval,hook,workflow,task,step,engine}/**", "!$test"]
          deny: [{ pkg: pear/internal/engine }]
        report:
          files: ["**/internal/**", "!**/internal/{cli,term,web,demo,eval,hook,workflow,task,step,engine,report}/**", "!$test"]
          deny: [{ pkg: pear/internal/report }]
        experiment:
          files: ["**/internal/**", "!**/internal/{cli,term,web,demo,eval,hook,workflow,task,step,engine,report,experiment}/**", "!$test"]
          deny: [{ pkg: pear/internal/experiment }]
        referee:
          files: ["**/internal/**", "!**/internal/{cli,term,web,demo,eval,hook,workflow,task,step,engine,report,experiment,referee}/**", "!$test"]
          deny: [{ pkg: pear/internal/referee }]
        agent:
          files: ["**/internal/**", "!**/internal/{cli,term,web,demo,eval,hook,workflow,task,step,engine,report,experiment,referee,agent}/**", "!$test"]
          deny: [{ pkg: pear/internal/agent }]
        environment:
          files: ["**/internal/**", "!**/internal/{cli,term,web,demo,eval,hook,workflow,task,step,engine,report,experiment,referee,agent,environment}/**", "!$test"]
          deny: [{ pkg: pear/internal/environment }]
        reach:
          files: ["**/internal/**", "!**/internal/{cli,term,web,demo,eval,hook,workflow,task,step,engine,report,experiment,reach}/**", "!$test"]
          deny: [{ pkg: pear/internal/reach }]
        testrun:
          files: ["**/internal/**", "!**/internal/{cli,term,web,demo,eval,hook,workflow,task,step,engine,report,experiment,referee,agent,environment,testrun,inspect,probe,reach}/**", "!$test"]
          deny: [{ pkg: pear/internal/testrun }, { pkg: pear/internal/inspect }, { pkg: pear/internal/probe }]
        plan:
          files: ["**/internal/**", "!**/internal/{cli,term,web,demo,eval,hook,workflow,task,step,engine,report,experiment,referee,agent,environment,testrun,inspect,probe,reach,plan}/**", "!$test"]
          deny: [{ pkg: pear/internal/plan }]
        project:
          files: ["**/internal/**", "!**/internal/{cli,term,web,demo,eval,hook,workflow,task,step,engine,report,experiment,referee,agent,environment,testrun,inspect,probe,reach,plan,project}/**", "!$test"]
          deny: [{ pkg: pear/internal/project }]
        syntax:
          files: ["**/internal/**", "!**/internal/{cli,term,web,demo,eval,hook,workflow,task,step,engine,report,experiment,referee,agent,environment,testrun,inspect,probe,reach,project,syntax,plan,prompt}/**", "!$test"]
          deny: [{ pkg: pear/internal/syntax }, { pkg: pear/internal/prompt }]
        checkout:
          files: ["**/internal/**", "!**/internal/{cli,term,web,demo,eval,hook,workflow,task,step,engine,report,experiment,referee,agent,environment,testrun,inspect,probe,reach,project,syntax,plan,prompt,checkout}/**", "!$test"]
          deny: [{ pkg: pear/internal/checkout }]
        workspace:
          files: ["**/internal/**", "!**/internal/{cli,term,web,demo,eval,hook,workflow,task,step,engine,report,experiment,referee,agent,environment,testrun,inspect,probe,reach,project,syntax,plan,prompt,checkout,forge,workspace}/**", "!$test"]
          deny: [{ pkg: pear/internal/workspace }]
        store:
          files: ["**/internal/**", "!**/internal/{cli,term,web,demo,eval,hook,workflow,task,step,engine,report,experiment,referee,agent,environment,testrun,inspect,probe,reach,project,syntax,plan,prompt,checkout,forge,workspace,store,process,config}/**", "!$test"]
          deny: [{ pkg: pear/internal/store }, { pkg: pear/internal/process }, { pkg: pear/internal/config }]
        workflows-stand-apart:
          files: ["**/internal/workflow/**", "!$test"]
          deny:
            - { pkg: pear/internal/workflow, desc: what workflows share belongs in task }
            - { pkg: database/sql, desc: a workflow holds no SQL }
            - { pkg: os/exec, desc: a workflow starts no process itself }
        referee-does-no-io:
          files: ["**/internal/referee/*.go", "**/internal/referee/{faults,rewrite}/*.go", "!$test"]
          deny:
            - { pkg: context, desc: ask for an experiment instead }
            - { pkg: io, desc: ask for an experiment instead }
            - { pkg: os, desc: ask for an experiment instead }
            - { pkg: net, desc: ask for an experiment instead }
            - { pkg: pear/internal/checkout, desc: ask for an experiment instead }
            - { pkg: pear/internal/process, desc: ask for an experiment instead }
        referee-knows-no-agent:
          files: ["**/internal/{report,experiment,referee}/**", "!$test"]
          deny: [{ pkg: pear/internal/agent }]
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
