# frozen_string_literal: true

require_relative "support/helper"

# Each of these needs a process to itself.
class ProcessTest < MempinTest
  HOSTED = "memory = Mempin::Memory.new(backend: :mnemoverse, base_url: ARGV[0], api_key: ARGV[1], " \
           "timeout_ms: 120_000, deadline_ms: 120_000)"
  DESCRIPTORS = 'def descriptors = Dir.children("/proc/self/fd").size'

  # With the collector off, so that only an explicit free counts.
  def test_an_exception_at_any_point_leaks_no_descriptor
    points, leaked = run_ruby(<<~RUBY).split.map(&:to_i)
      #{DESCRIPTORS}
      memory = Mempin::Memory.new(path: ":memory:")
      memory.stats
      GC.disable
      before = descriptors
      points = (1..).find do |point|
        left = point
        trace = TracePoint.new(:line, :call, :return, :c_call, :c_return, :b_call, :b_return) do
          raise Interrupt if (left -= 1).zero?
        end
        trace.enable { memory.stats }
      rescue Interrupt
        false
      end
      memory.close
      puts points, descriptors - before
    RUBY
    assert_operator points, :>, 100
    assert_equal 0, leaked
  end

  def test_the_queue_of_a_dropped_fiber_is_collected
    opened, left = run_ruby(<<~RUBY).split.map(&:to_i)
      #{DESCRIPTORS}
      GC.disable
      before = descriptors
      Thread.new do
        50.times { Mempin::Memory.new(path: ":memory:").enum_for(:import, items: [{ content: "tea" }]).next }
      end.join
      puts descriptors - before
      GC.enable
      100.times { GC.start || sleep(0.05) if descriptors - before > 15 }
      puts descriptors - before
    RUBY
    assert_operator opened, :>=, 100
    assert_operator left, :<=, 15
  end

  # Kept, these clients' options would come to 120 MB.
  def test_a_forgotten_memory_is_collected_with_its_handle
    assert_operator run_ruby(<<~RUBY).to_i, :<, 40_000
      def kilobytes = File.read("/proc/self/status")[/VmRSS:\\s*(\\d+)/, 1].to_i
      before = kilobytes
      40.times { 50.times { Mempin::Memory.new(metadata: { padding: "x" * 60_000 }) } && GC.start }
      print kilobytes - before
    RUBY
  end

  def test_the_collector_may_move_and_run_at_any_time
    assert_equal "tea", run_ruby(<<~RUBY)
      memory = Mempin::Memory.new(path: ":memory:")
      GC.compact
      GC.stress = true
      print memory.get(memory.write("tea").id).content
      GC.stress = false
    RUBY
  end

  def test_no_descriptor_left_is_an_error_and_does_no_work
    assert_equal "out_of_memory 0", run_ruby(<<~RUBY)
      memory = Mempin::Memory.new(path: ":memory:")
      limits = Process.getrlimit(:NOFILE)
      Process.setrlimit(:NOFILE, 0, limits.last)
      code = (memory.write("tea") rescue $!.code)
      Process.setrlimit(:NOFILE, *limits)
      print code, " ", memory.stats.memories
    RUBY
  end

  def test_a_forking_server
    assert_equal "62 true", run_ruby(<<~RUBY)
      memory = Mempin::Memory.new
      memory.write("before")
      busy = Thread.new { loop { memory.search("before") } }
      3.times { |child| fork { GC.start; 20.times { memory.write("note \#{child} \#{_1}") } } }
      abort "a child failed" unless Process.waitall.all? { _2.success? }
      busy.kill.join
      memory.write("after")
      print memory.stats.memories, " ", memory.check.ok?
    RUBY
  end

  def test_a_daemon
    assert_equal "2", run_ruby(<<~RUBY)
      memory = Mempin::Memory.new
      memory.write("before")
      Process.daemon(false, true)
      Thread.new { sleep #{PATIENCE}; exit! }
      memory.write("after")
      print memory.stats.memories
    RUBY
  end

  def test_ctrl_c_cancels
    @service = Service.new { :hang }
    source = "#{HOSTED}; begin; memory.search('tea'); rescue Interrupt; memory.close; print 'stopped'; end"
    # A shell's background job inherits an ignored SIGINT.
    IO.popen([RbConfig.ruby, "-rmempin", "-e", "trap(:INT, 'DEFAULT'); #{source}", @service.url, KEY]) do |child|
      take(@service.arrivals)
      Process.kill(:INT, child.pid)
      assert_equal "stopped", Timeout.timeout(PATIENCE) { child.read }
    end
  end

  def test_exit_with_calls_in_flight
    @service = Service.new { |_, body| body["query"] ? :hang : 5.times { take(@service.arrivals) } && STORED }
    assert_equal "done", run_ruby(<<~RUBY, @service.url, KEY)
      #{HOSTED}
      4.times { Thread.new { memory.search("tea") } }
      store = Mempin::Memory.new
      Thread.new { 1.step { store.write("note \#{_1}") } }
      memory.write("answered once all have arrived")
      print "done"
    RUBY
    4.times { assert take(@service.hangups) }
    assert_predicate local.check, :ok?
  end

  def test_the_frameworks_are_not_loaded_with_the_gem
    assert_equal "[]", run_ruby("print $LOADED_FEATURES.grep(/ruby_llm|langchain/)")
  end
end
