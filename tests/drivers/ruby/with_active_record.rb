# frozen_string_literal: true

require 'active_record'
require 'active_record/fixtures'
require 'json'
require 'stringio'
require 'tempfile'

TARGET = ARGV.first

def expect(got, want)
  raise "got #{got.inspect}, want #{want.inspect}" unless got == want
end

def expect_error(kind)
  yield
  raise "no #{kind} was raised"
rescue kind
  nil
end

def dump_schema
  ActiveRecord::SchemaDumper.dump(ActiveRecord::Base.connection, StringIO.new).string
end

# An author, with a counter cache of books.
class Author < ActiveRecord::Base
  has_many :books, dependent: nil
end

# A book, under optimistic locking.
class Book < ActiveRecord::Base
  belongs_to :author, counter_cache: true, optional: true
  attribute :reading_time, :interval
  scope :cheap, -> { where(price: ...10) }
end

in_session = TARGET != 'pgbouncer'
ActiveRecord::Base.establish_connection(adapter: 'postgresql', prepared_statements: in_session, advisory_locks: in_session)
ActiveRecord::Migration.verbose = false
connection = ActiveRecord::Base.connection

migrations = ActiveRecord::MigrationContext.new('migrate', ActiveRecord::SchemaMigration)
migrations.migrate
migrations.rollback(2)
expect connection.tables.sort, %w[ar_internal_metadata schema_migrations]
migrations.migrate

# db:schema:dump, and db:schema:load over what is there.
schema = dump_schema
expect schema[/^ActiveRecord::Schema.*/m], File.read('schema.txt')
Tempfile.create(%w[schema .rb]) do |file|
  File.write(file, schema)
  load file.path
end
expect dump_schema, schema

author = Author.create!(name: "Jane O'Austen", last_seen_from: '10.0.0.1', links: { 'site' => 'a "b"' })
emma = {
  title: 'Emma', price: BigDecimal('7.5'), tags: ['a,b', 'é'], details: { 'pages' => 474 }, cover: "\x00\xff".b,
  on_sale: Date.new(2024, 2, 1)...Date.new(2024, 3, 1), reading_time: 9.hours + 30.minutes
}
Book.transaction(isolation: :serializable) do
  author.books.create!([emma, { title: 'Persuasion', price: 12 }])
  expect_error(ActiveRecord::RecordNotUnique) do
    Book.transaction(requires_new: true) do
      Book.delete_all
      Author.create!(name: "JANE O'AUSTEN")
    end
  end
end
expect Book.where('details @> ?', { pages: 474 }.to_json).first.slice(*emma.keys).symbolize_keys, emma
expect author.reload.slice(:books_count, :last_seen_from, :links).values, [2, IPAddr.new('10.0.0.1'), { 'site' => 'a "b"' }]
expect Author.joins(:books).group(:name).sum(:price), { "Jane O'Austen" => BigDecimal('19.5') }
expect Author.eager_load(:books).order('books.price').limit(1).first.books.map(&:title), %w[Emma Persuasion]
expect Book.where('title % ?', 'persuation').or(Book.where("'é' = ANY (tags)")).find_each.map(&:title), %w[Emma Persuasion]
expect_error(ActiveRecord::InvalidForeignKey) { Book.create!(title: 'Orphan', author_id: SecureRandom.uuid) }
expect_error(ActiveRecord::ValueTooLong) { Book.create!(title: 'x' * 101) }

stale = Book.find_by!(title: 'Persuasion')
Book.find(stale.id).with_lock { Book.upsert_all([{ id: stale.id, title: 'Persuasion', price: 13, lock_version: 1 }]) }
expect_error(ActiveRecord::StaleObjectError) { stale.update!(price: 14) }
expect Book.cheap.explain.include?('books'), true

# What db:fixtures:load and the test runner do.
connection.transaction do
  connection.insert_fixtures_set({ 'favourites' => [{ 'author_id' => 1, 'book_id' => 2 }] }, ['favourites'])
  connection.reset_pk_sequence!('books')
  expect Book.create!(title: 'Next').id, Book.where.not(title: 'Next').maximum(:id) + 1
  raise ActiveRecord::Rollback
end

if TARGET != 'postgres'
  subscription = connection.select_value("SUBSCRIBE #{Book.cheap.select(:title).to_sql}")
  fetch = ->(after) { connection.select_one("FETCH SUBSCRIPTION #{subscription} AFTER #{after} WAIT '30 seconds'") }
  snapshot = fetch.call(0)
  expect JSON.parse(snapshot['added_rows']), [['Emma']]
  writer = Thread.new { Book.connection_pool.with_connection { Book.create!(title: 'Sanditon', price: 5) } }
  expect JSON.parse(fetch.call(snapshot['seq'])['added_rows']), [['Sanditon']]
  writer.join
end

connection.truncate_tables('authors', 'books')
expect Book.count, 0
puts 'ok'
