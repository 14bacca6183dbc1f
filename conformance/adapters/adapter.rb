# frozen_string_literal: true

# The conformance adapter for the gem. ../README.md gives the protocol.
#
#   ruby adapter.rb BUILD_FOLDER
$LOAD_PATH.unshift(File.join(ARGV.fetch(0), "ruby"), File.expand_path("../../bindings/ruby/lib", __dir__))
require "mempin"

# Hands over its first request in place of sending it.
class Preview < Mempin::Memory
  private

  def connect(options)
    stop = ->(request) { throw :preview, %w[method url body].to_h { [_1, request[_1]] } }
    Mempin.const_get(:Client).new(options.merge(fetch: true), "http" => stop)
  end
end

# One method for each verb.
class Adapter
  def initialize
    @memories = {}
  end

  def env(name, value)
    ENV[name] = value
    { result: {} }
  end

  def open(name, options, type = Mempin::Memory)
    memory = @memories[name] = type.new(**options.transform_keys(&:to_sym))
    { result: {}, shown: [memory, memory.tools].inspect }
  end

  def preview(name, options) = self.open(name, options, Preview)
  def ask(name, question) = { result: answer(@memories.fetch(name), question) }
  def call(name, request) = { result: catch(:preview) { run(@memories.fetch(name), request) } }

  def free(name, _nothing)
    @memories.delete(name).close
    { result: {} }
  end

  private

  def answer(memory, question)
    case question["ask"]
    when "instructions" then { instructions: memory.instructions }
    when "needs_approval" then { needs_approval: memory.needs_approval?(question["tool"], question.fetch("args", {})) }
    else { tools: memory.tools, may_need_approval: memory.tools.map(&:name).select { memory.may_need_approval?(_1) } }
    end
  end

  def run(memory, request)
    args = request.fetch("args", {})
    return memory.call(request["tool"], args, approved: request["approved"]) if request.key?("tool")

    outcome = memory.public_send(request["op"], **args.transform_keys(&:to_sym))
    outcome.is_a?(Enumerator) ? { items: outcome.to_a, next_cursor: nil } : outcome.to_h
  end
end

# JSON.parse garbles the text after half a surrogate pair, so give it the bytes that stand for one.
def parse(json)
  JSON.parse(json.gsub(/\\ud[89ab]\h\h\\ud[c-f]\h\h|\\u(d[89a-f]\h\h)|\\./) do |escape|
    Regexp.last_match(1) ? [Regexp.last_match(1).hex].pack("U") : escape
  end, max_nesting: false)
end

def describe(error)
  names = %i[code message status request_id service_code service_message retryable]
  fields = names.to_h { [_1, error.public_send(_1)] }
  fields[:outcome_unknown] = true if error.outcome_unknown?
  { error: fields.compact, shown: error.inspect + error.full_message }
end

adapter = Adapter.new
$stdout.sync = true
$stdin.set_encoding(Encoding::UTF_8).each_line do |line|
  verb, name, json = line.split(" ", 3)
  outcome = begin
    adapter.public_send(verb, name, parse(json))
  rescue Mempin::Error => e
    describe(e)
  end
  puts JSON.generate(outcome, max_nesting: false)
end
