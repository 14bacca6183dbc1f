# frozen_string_literal: true

# Last, so that a real gem comes first once a test has activated it.
$LOAD_PATH.push(File.expand_path("../stand_ins", __dir__))
require "fileutils"
require "minitest/autorun"
require "open3"
require "timeout"
require "tmpdir"
require "mempin"
require_relative "service"

class MempinTest < Minitest::Test
  ROOT = File.expand_path("../../../..", __dir__)
  KEY = "mk_live_7f3a9c1e5b2d8046"
  STORED = { stored: true, atom_id: "a1" }.freeze
  # Only a hung test waits this long.
  PATIENCE = 60

  def setup
    @folder = Dir.mktmpdir("mempin-")
    @path = File.join(@folder, "memory.db")
    @memories = []
  end

  def teardown
    @service&.stop
    @memories.each(&:close)
    FileUtils.remove_entry(@folder)
  end

  def local(**options) = Mempin::Memory.new(path: @path, **options).tap { @memories << _1 }

  def hosted(**options, &)
    @service ||= Service.new(&)
    local(backend: :mnemoverse, api_key: KEY, base_url: @service.url, timeout_ms: 120_000, deadline_ms: 120_000,
          **options)
  end

  # Every write of this one needs approval, and the service counts those that were let through.
  def room(**options)
    hosted(domain: "xroom:room_1", **options) { |path| path.end_with?("write") ? STORED : { items: [] } }
  end

  def take(queue) = Timeout.timeout(PATIENCE) { queue.pop }

  def assert_code(code, &)
    error = assert_raises(Mempin::Error, &)
    assert_equal code, error.code
    error
  end

  def run_program(*command, env: {}, chdir: @folder)
    output, errors, status = Open3.capture3({ "MEMPIN_PATH" => @path, **env }, *command, chdir:)
    assert_predicate status, :success?, "#{command.first} failed:\n#{output}#{errors}"
    output.force_encoding(Encoding::UTF_8)
  end

  def run_ruby(source, *args) = run_program("timeout", PATIENCE.to_s, RbConfig.ruby, "-rmempin", "-e", source, *args)
end
