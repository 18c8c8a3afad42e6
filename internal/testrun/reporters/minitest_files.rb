# Loads the test files that it is given, with Pear's reporter.
require_relative "pear_minitest"
require "minitest/autorun"
ARGV.dup.tap { ARGV.clear }.each { |file| require File.expand_path(file) }
