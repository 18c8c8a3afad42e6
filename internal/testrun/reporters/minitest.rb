# Loads the test files that it is given, and reports Minitest's results to Pear.
require "json"
require "minitest"

class PearReporter < Minitest::AbstractReporter
  EVENTS = File.join(__dir__, "events.jsonl")

  def record(result)
    file, line = result.source_location
    status = result.skipped? ? "skipped" : result.passed? ? "passed" : "failed"
    name = result.name.sub(/\Atest_\d{4}_/, "") # A spec's number changes as others are added.
    write(event: "test", file: File.expand_path(file), line: line, titles: ["#{result.klass}##{name}"], status: status, output: result.failures.map(&:message).join("\n").scrub)
  end

  def report
    write(event: "end")
  end

  def write(event)
    File.write(EVENTS, JSON.generate(event) + "\n", mode: "a")
  end
end

# Plugins may replace the reporters, so this one joins after them.
Minitest.singleton_class.prepend(Module.new do
  def init_plugins(options)
    super
    reporter << PearReporter.new
  end
end)

require "minitest/autorun"
ARGV.dup.tap { ARGV.clear }.each { |file| require File.expand_path(file) }
