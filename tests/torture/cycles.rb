# frozen_string_literal: true

# See test_cycles.py.
require "mempin"

def open_and_search(path)
  memory = Mempin::Memory.new(path:, domain: "ana")
  raise "not found" unless memory.search("tea").first.content == "Likes tea"

  memory
end

$stdout.sync = true
lasting = open_and_search("held.db")
$stdin.each_line do |line|
  count, path = line.split
  Integer(count).times { open_and_search(path).close }
  GC.start
  puts "done"
end
lasting.close
