# frozen_string_literal: true

require "json"
require "socket"

# A hosted service on loopback. Its block gets each request's path and body, and gives an answer's
# JSON, or [status, JSON, headers], or :hang to wait until the client hangs up.
class Service
  attr_reader :arrivals, :hangups

  def initialize(&reply)
    @reply = reply
    @arrivals = Queue.new
    @hangups = Queue.new
    @server = TCPServer.new("127.0.0.1", 0)
    @threads = ThreadGroup.new
    @acceptor = Thread.new { loop { @threads.add(Thread.new(@server.accept) { |socket| serve(socket) }) } }
  end

  def url = "http://127.0.0.1:#{@server.addr[1]}"

  def stop
    @acceptor.kill.join
    @threads.list.each { _1.kill.join }
    @server.close
  end

  private

  def serve(socket)
    head = socket.gets("\r\n\r\n") or return
    body = socket.read(head[/^content-length: (\d+)/i, 1].to_i)
    @arrivals << (request = [head.split[1], body.to_s.empty? ? nil : JSON.parse(body)])
    answer = @reply.call(*request)
    if answer == :hang
      wait_for_hangup(socket)
    else
      send_answer(socket, *(answer.is_a?(Array) ? answer : [200, answer]))
    end
  rescue SystemCallError
    nil # The client cancelled.
  ensure
    socket.close
  end

  def wait_for_hangup(socket)
    socket.read
  ensure
    @hangups << true
  end

  def send_answer(socket, status, json, headers = {})
    body = JSON.generate(json)
    fields = { "content-type" => "application/json", "content-length" => body.bytesize, "connection" => "close" }
    lines = fields.merge(headers).map { _1.join(": ") }
    socket.write(["HTTP/1.1 #{status} X", *lines, "", body].join("\r\n"))
  end
end
