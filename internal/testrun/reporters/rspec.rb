# Reports RSpec's results to Pear.
require "json"

class PearFormatter
  EVENTS = File.join(__dir__, "events.jsonl")
  RSpec::Core::Formatters.register self, :example_started, :example_finished, :close

  def initialize(_output); end

  def example_started(notification)
    write(event: "start", **place(notification.example))
  end

  def example_finished(notification)
    result = notification.example.execution_result
    status = { passed: "passed", pending: "skipped" }.fetch(result.status, "failed")
    write(event: "test", status: status, output: result.exception&.message.to_s.scrub, **place(notification.example))
  end

  def close(_notification)
    write(event: "end")
  end

  private

  # An example without a title gets one as it runs, so its own words are read before that.
  def place(example)
    titles = example.example_group.parent_groups.reverse.map(&:description) << example.metadata[:description_args].join(" ")
    { file: File.expand_path(example.metadata[:rerun_file_path]), titles: titles.map(&:scrub), line: example.metadata[:line_number] }
  end

  def write(event)
    File.write(EVENTS, JSON.generate(event) + "\n", mode: "a")
  end
end
