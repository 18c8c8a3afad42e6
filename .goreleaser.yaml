# goreleaser release --snapshot --clean
version: 2
project_name: pear

before:
  hooks:
    - rm -rf .manual
    - go run ./tools/manual .manual

# Tree-sitter needs cgo, and so a C compiler for the target. Each machine
# therefore builds the archive for its own system, and skips the others.
builds:
  - &build
    id: linux_amd64
    targets: [linux_amd64]
    skip: '{{ ne (print .Runtime.Goos "_" .Runtime.Goarch) "linux_amd64" }}'
    main: ./cmd/pear
    env: [CGO_ENABLED=1]
    ldflags: ["-s -w -X pear/internal/cli.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: linux_arm64
    targets: [linux_arm64]
    skip: '{{ ne (print .Runtime.Goos "_" .Runtime.Goarch) "linux_arm64" }}'
  - <<: *build
    id: darwin_amd64
    targets: [darwin_amd64]
    skip: '{{ ne (print .Runtime.Goos "_" .Runtime.Goarch) "darwin_amd64" }}'
  - <<: *build
    id: darwin_arm64
    targets: [darwin_arm64]
    skip: '{{ ne (print .Runtime.Goos "_" .Runtime.Goarch) "darwin_arm64" }}'

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files:
      - LICENSE
      - README.md
      - docs/**/*
      - { src: .manual/completions/*, dst: completions }
      - { src: .manual/man/man1/*, dst: man/man1 }

checksum:
  name_template: "pear_{{ .Version }}_{{ .Runtime.Goos }}_{{ .Runtime.Goarch }}.sha256"

snapshot:
  version_template: "{{ .Version }}-snapshot-{{ .ShortCommit }}"

changelog:
  disable: true

release:
  disable: true
