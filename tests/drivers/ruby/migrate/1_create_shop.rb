# frozen_string_literal: true

# The first version of the schema.
class CreateShop < ActiveRecord::Migration[6.1]
  def change
    %w[pgcrypto citext hstore pg_trgm].each { |name| enable_extension name }

    create_table :authors, id: :uuid, comment: 'who wrote what' do |t|
      t.citext :name, null: false, index: { unique: true }, comment: 'as on the cover'
      t.inet :last_seen_from
      t.hstore :links, default: {}
      t.integer :books_count, null: false, default: 0
      t.timestamps
    end

    create_table :books do |t|
      t.references :author, type: :uuid, foreign_key: { on_delete: :cascade }
      t.string :name, null: false, limit: 100
      t.decimal :price, precision: 8, scale: 2, null: false, default: 0
      t.text :tags, array: true, default: [], index: { using: :gin }
      t.jsonb :details, null: false, default: {}
      t.daterange :on_sale
      t.interval :reading_time
      t.binary :cover
      t.integer :lock_version, null: false, default: 0
      t.datetime :added_at, precision: 6, default: -> { 'CURRENT_TIMESTAMP' }
      t.check_constraint 'price >= 0', name: 'price_not_negative'
    end
  end
end
