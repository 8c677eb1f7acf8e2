# frozen_string_literal: true

# Changes of the kinds that an application makes as it grows.
class ReviseShop < ActiveRecord::Migration[6.1]
  disable_ddl_transaction!

  def change
    rename_column :books, :name, :title
    add_column :books, :in_print, :boolean, null: false, default: true
    change_column_default :books, :price, from: 0, to: 1
    reversible do |direction|
      direction.up { add_index :books, 'lower(title)', name: 'books_by_title', unique: true, where: 'in_print' }
      direction.down { remove_index :books, name: 'books_by_title' }
    end
    add_index :books, %i[price added_at], name: 'books_by_price', order: { added_at: 'DESC NULLS LAST' }, algorithm: :concurrently
    add_index :books, :title, name: 'books_like_title', using: :gin, opclass: :gin_trgm_ops
    create_join_table :authors, :books, table_name: :likes
    rename_table :likes, :favourites
  end
end
