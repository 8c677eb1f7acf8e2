import assert from 'node:assert/strict'
import { DataTypes, ForeignKeyConstraintError, Op, QueryTypes, Sequelize, Transaction, UniqueConstraintError } from 'sequelize'
import { live, target } from './check.js'

const sequelize = new Sequelize(process.env.DATABASE_URL, { logging: false, define: { underscored: true } })
const Author = sequelize.define('author', {
  id: { type: DataTypes.UUID, primaryKey: true, defaultValue: DataTypes.UUIDV4 },
  name: { type: DataTypes.STRING(100), allowNull: false, comment: 'as on the cover' },
}, { indexes: [{ fields: ['name'], unique: true }] })
const Book = sequelize.define('book', {
  title: { type: DataTypes.TEXT, allowNull: false },
  price: { type: DataTypes.DECIMAL(8, 2), allowNull: false },
  binding: { type: DataTypes.ENUM('paper', 'cloth'), defaultValue: 'paper' },
  tags: DataTypes.ARRAY(DataTypes.TEXT),
  details: DataTypes.JSONB,
  onSale: DataTypes.RANGE(DataTypes.DATEONLY),
}, { paranoid: true, indexes: [{ fields: ['details'], using: 'gin', operator: 'jsonb_path_ops' }, { fields: [{ name: 'price', order: 'DESC' }] }] })
const Shelf = sequelize.define('shelf', { name: DataTypes.TEXT }, { timestamps: false })
Author.hasMany(Book, { onDelete: 'CASCADE' })
Book.belongsTo(Author)
Book.belongsToMany(Shelf, { through: 'placements' })

await sequelize.sync()
await sequelize.sync({ force: true })
Book.getAttributes().binding.type.values.push('leather')
await sequelize.sync({ alter: true })

const migration = sequelize.getQueryInterface()
await migration.addColumn('authors', 'born', { type: DataTypes.SMALLINT, allowNull: false, defaultValue: 0 })
await migration.changeColumn('authors', 'born', { type: DataTypes.INTEGER, allowNull: true })
await migration.renameColumn('authors', 'born', 'year')
await migration.addConstraint('books', { type: 'check', fields: ['price'], where: { price: { [Op.gte]: 0 } } })
assert.deepEqual((await migration.showAllTables()).sort(), ['authors', 'books', 'placements', 'shelves'])
assert.deepEqual((await migration.describeTable('authors')).name,
  { type: 'CHARACTER VARYING(100)', allowNull: false, defaultValue: null, comment: 'as on the cover', special: [], primaryKey: false })
assert.deepEqual((await migration.describeTable('books')).binding.special, ['paper', 'cloth', 'leather'])
assert.deepEqual((await migration.showIndex('books')).map(index => index.name), ['books_details', 'books_pkey', 'books_price'])
assert.deepEqual((await migration.getForeignKeyReferencesForTable('books')).map(key => key.referencedTableName), ['authors'])

const onSale = [{ value: '2024-02-01', inclusive: true }, { value: '2024-03-01', inclusive: false }]
const emma = { title: 'Emma', price: '7.50', binding: 'leather', tags: ['a,b', 'é'], details: { pages: 474 }, onSale }
await sequelize.transaction({ isolationLevel: Transaction.ISOLATION_LEVELS.SERIALIZABLE }, async transaction => {
  await Author.create({ name: "Jane O'Austen", books: [emma, { title: 'Persuasion', price: 12 }] }, { include: Book, transaction })
  await assert.rejects(sequelize.transaction({ transaction }, async nested => {
    await Book.destroy({ where: {}, transaction: nested })
    await Author.create({ name: "Jane O'Austen" }, { transaction: nested })
  }), UniqueConstraintError)
})
// This goes through a temporary PL/pgSQL function that catches the violation.
const [author, created] = await Author.findOrCreate({ where: { name: 'Anon' } })
assert.deepEqual([author.name, created], ['Anon', true])
await assert.rejects(Book.create({ title: 'Orphan', price: 1, authorId: crypto.randomUUID() }), ForeignKeyConstraintError)

const where = { 'details.pages': { [Op.gt]: 400 }, tags: { [Op.contains]: ['é'] }, onSale: { [Op.overlap]: ['2024-02-29', null] } }
const book = await Book.findOne({ where })
assert.deepEqual(book.toJSON(), { ...book.toJSON(), ...emma })
await book.createShelf({ name: 'novels' })
const { count, rows } = await Author.findAndCountAll({ include: { model: Book, required: true, include: Shelf }, distinct: true, limit: 1 })
assert.deepEqual([count, rows[0].books.flatMap(book => book.shelves).map(shelf => shelf.name)], [1, ['novels']])
await Book.bulkCreate([{ id: book.id, title: 'Emma', price: 8 }], { updateOnDuplicate: ['price'] })
assert.equal(await Book.sum('price'), 20)

if (target !== 'postgres') {
  const query = (parts, ...bind) => sequelize.query(parts.reduce((sql, part, i) => `${sql}$${i}${part}`), { bind, type: QueryTypes.SELECT })
  const [{ subscription_id }] = await query`SUBSCRIBE SELECT title FROM books WHERE price < ${10}`
  await live(query, subscription_id, (title, price) => Book.create({ title, price }))
}
await sequelize.drop({ cascade: true })
await migration.dropAllEnums()
await sequelize.close()
console.log('ok')
