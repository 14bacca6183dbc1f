# frozen_string_literal: true

require "async"
require_relative "support/helper"

class WaitingTest < MempinTest
  # Answers nobody until all have arrived, so it hangs unless the calls overlap.
  def gathering(count)
    gate = Queue.new
    hosted do
      gate.close if @service.arrivals.size == count
      gate.pop
      STORED
    end
  end

  def test_threads_wait_together
    memory = gathering(20)
    threads = Array.new(20) { |n| Thread.new { memory.write("note #{n}").id } }
    assert_equal(["a1"] * 20, threads.map { _1.join(PATIENCE).value })
  end

  def test_fibers_wait_together
    memory = gathering(20)
    ids = Async { |task| Array.new(20) { |n| task.async { memory.write("note #{n}").id } }.map(&:wait) }.wait
    assert_equal ["a1"] * 20, ids
  end

  def test_stopping_a_task_cancels
    memory = hosted { :hang }
    Async do |task|
      searching = task.async { memory.search("tea") }
      task.sleep(0.01) while @service.arrivals.empty?
      searching.stop
    end.wait
    assert take(@service.hangups)
  end

  def test_a_schedulers_timeout_ends_the_call
    memory = hosted { :hang }
    failure = nil
    Async do |task|
      task.with_timeout(0.05) { memory.search("tea") }
    rescue Mempin::CancelledError, Async::TimeoutError => e
      failure = e.class
    end.wait
    refute_nil failure
    Timeout.timeout(PATIENCE) { memory.close }
  end

  def test_timeout_cancels
    memory = hosted { :hang }
    assert_raises(Timeout::Error) { Timeout.timeout(0.05) { memory.call("memory_read", { query: "tea" }) } }
    Timeout.timeout(PATIENCE) { memory.close }
  end

  def test_kill_cancels
    memory = hosted { :hang }
    thread = Thread.new { memory.search("tea") }
    take(@service.arrivals)
    assert thread.kill.join(PATIENCE)
    assert take(@service.hangups)
  end

  def test_close_waits_for_another_threads_call
    gate = Queue.new
    memory = hosted { gate.pop }
    writer = Thread.new { memory.write("tea") }
    take(@service.arrivals)
    closers = Array.new(2) { Thread.new { memory.close } }
    refute closers.first.join(0.05)
    gate << STORED
    assert_equal ["a1", nil, nil], [writer.value.id, *closers.map(&:value)]
    assert_raises(Mempin::ClosedError) { memory.write("more") }
  end

  def test_a_host_answers_the_cores_request
    options = { backend: "mnemoverse", api_key: KEY, base_url: (@service = Service.new { :hang }).url, fetch: true }
    client = Mempin.const_get(:Client).new(options, "http" => proc { { status: 200, body: JSON.generate(STORED) } })
    assert_equal "a1", client.run(:write, { content: "tea" })["id"]
  end
end
