# frozen_string_literal: true

require_relative "support/helper"

class GemTest < MempinTest
  GEM = [RbConfig.ruby, "-rrubygems/gem_runner", "-e", "Gem::GemRunner.new.run(ARGV)", "--"].freeze
  EXAMPLE = <<~RUBY
    require "mempin"
    Mempin::Memory.open(domain: 7) { |memory| memory.write("Uses Neovim.") && puts(memory.search("neovim").first.content) }
    puts Gem.loaded_specs["mempin"].version == Gem::Version.new(Mempin::VERSION)
  RUBY

  def setup
    super
    @gem = File.join(@folder, "mempin.gem")
    @home = File.join(@folder, "gems")
    run_program(*GEM, "build", "mempin.gemspec", "--output", @gem, chdir: ROOT)
    # Nothing points into the checkout, and the only SWIG to be found fails.
    FileUtils.ln_s("/bin/false", File.join(@folder, "swig"))
    path = [@folder, *ENV.fetch("PATH").split(":").reject { _1.start_with?(ROOT) }].join(":")
    @env = { "GEM_HOME" => @home, "GEM_PATH" => @home, "RUBYLIB" => nil, "PATH" => path }
  end

  def install(*settings) = [*GEM, "install", "--local", "--no-document", @gem, "--", *settings]

  def test_it_installs_from_its_own_sources_and_runs
    run_program(*install("-DCMAKE_BUILD_TYPE=None"), env: @env) # Unoptimised, which compiles sooner.
    assert_equal "Uses Neovim.\ntrue\n", run_program(RbConfig.ruby, "-e", EXAMPLE, env: @env)
    built = Dir.glob("#{@home}/extensions/**/{gem_make.out,native.so}")
    assert_equal [false, false], built.map { File.binread(_1).include?("#{ROOT}/") }
    assert_equal ["Init_native"], run_program("nm", "-Dj", "--defined-only", built.grep(/\.so\z/).first).split
  end

  def test_a_missing_library_is_named_with_its_package
    hidden = ["-DCMAKE_FIND_ROOT_PATH=#{@folder}", "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY"]
    output, status = Open3.capture2e(@env, *install(*hidden), chdir: @folder)
    refute_predicate status, :success?
    assert_match(/apt-get\s+install\s+libcurl4-openssl-dev/, output)
  end
end
