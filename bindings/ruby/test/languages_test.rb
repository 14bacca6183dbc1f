# frozen_string_literal: true

require_relative "support/helper"

# Each program writes the record that it is given, then prints all that a search finds.
class LanguagesTest < MempinTest
  NODE = <<~JS
    const memory = require('mempin').createMemory({ domain: 7 });
    memory.write(JSON.parse(process.argv[1])).then(async () => {
      for (const { score, ...hit } of (await memory.search('請求書')).items) console.log(JSON.stringify(hit));
    });
  JS
  PYTHON = <<~PY
    import json, sys, mempin
    with mempin.Memory(domain=7) as memory:
        memory.write(**json.loads(sys.argv[1]))
        for hit in memory.search("請求書"):
            print(json.dumps({name: getattr(hit, name) for name in ["id", "domain", "kind", *json.loads(sys.argv[1])]}, default=str))
  PY

  def record(author)
    { content: "請求書 🍵 from #{author}\n\"crème\"", concepts: %w[billing é], label: "Invoice", author:, ref: author,
      metadata: { "count" => 3, "ratio" => 0.1, "tags" => [nil, true, { "snake_case" => "camelCase" }] } }
  end

  def test_one_store_reads_the_same_from_ruby_node_and_python
    memory = local(domain: 7)
    memory.write(**record("ruby"))
    commands = { "node" => ["node", "-e", NODE], "python" => ["python", "-X", "utf8", "-c", PYTHON] }
    commands.each do |author, command|
      seen = run_program(*command, JSON.generate(record(author))).lines.map { JSON.parse(_1) }
      assert_equal comparable(memory.export.map(&:as_json)), comparable(seen)
    end
    assert_equal(%w[ruby node python].map { record(_1) }, memory.export.map { _1.to_h.slice(*record("").keys) })
    assert_equal 3, memory.search("creme").size
  end

  def test_an_error_has_the_same_class_as_in_python
    source = "import json, mempin._errors as e; print(json.dumps({c: k.__name__ for c, k in e.CLASSES.items()}))"
    classes = JSON.parse(run_program("python", "-c", source))
    refute_empty classes
    classes.each { |code, name| assert_equal "Mempin::#{name}", Mempin::Error.of(code, "").class.name, code }
  end

  private

  def comparable(records) = records.map { _1.except("timestamp") }.sort_by { _1["id"] }
end
