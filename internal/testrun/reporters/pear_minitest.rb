# Reports Minitest's results to Pear. It loads no gem, as Bundler has yet to choose their versions.
module PearReporter
  EVENTS = File.join(__dir__, "events.jsonl")

  # Plugins may replace the reporters, so this one joins after them.
  module Joining
    def init_plugins(options)
      super
      require "json"
      reporter << Class.new(Minitest::AbstractReporter) { include Reporting }.new
    end
  end

  module Reporting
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
end

# A test may start Ruby again, and that run is not the suite's.
ENV["RUBYOPT"] &&= ENV["RUBYOPT"].sub(" -rpear_minitest", "")

name_of = Module.instance_method(:name)
TracePoint.new(:class) do |trace|
  next unless name_of.bind(trace.self).call == "Minitest"

  trace.self.singleton_class.prepend(PearReporter::Joining)
  trace.disable
end.enable
