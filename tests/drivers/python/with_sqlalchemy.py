from datetime import datetime, timezone
from decimal import Decimal

import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import orm
from sqlalchemy.dialects import postgresql

from check import TARGET, equal, live

Base = orm.declarative_base()


class Author(Base):
    __tablename__ = "authors"
    id = sa.Column(sa.Integer, primary_key=True)
    name = sa.Column(sa.String(100), nullable=False, unique=True, comment="as on the cover")
    books = orm.relationship("Book")


class Book(Base):
    __tablename__ = "books"
    __table_args__ = (sa.CheckConstraint("price >= 0", name="not_negative"),)
    id = sa.Column(sa.BigInteger, sa.Identity(), primary_key=True)
    author_id = sa.Column(sa.ForeignKey("authors.id", ondelete="CASCADE"))
    title = sa.Column(sa.Text, nullable=False)
    price = sa.Column(sa.Numeric(8, 2), nullable=False, index=True)
    binding = sa.Column(sa.Enum("paper", "cloth", name="binding"), server_default="paper")
    tags = sa.Column(postgresql.ARRAY(sa.Text))
    details = sa.Column(postgresql.JSONB)
    added = sa.Column(sa.DateTime(timezone=True))


engine = sa.create_engine("postgresql://", future=True)
Session = orm.sessionmaker(engine, future=True)
Base.metadata.create_all(engine)
Base.metadata.create_all(engine)  # which finds that all is there

added = datetime(2024, 2, 29, 12, 30, 0, 123456, timezone.utc)
with Session.begin() as session:
    emma = Book(title="Emma", price=Decimal("7.50"), tags=["a,b", "é"], details={"pages": 474}, added=added)
    session.add(Author(name="Jane O'Austen", books=[emma, Book(title="Persuasion", price=12)]))
with Session.begin() as session:
    try:
        with session.begin_nested():
            session.execute(sa.delete(Book))
            session.add(Author(name="Jane O'Austen"))
        raise AssertionError("a duplicate was accepted")
    except sa.exc.IntegrityError as error:
        equal(error.orig.diag.constraint_name, "authors_name_key")
    book = session.scalars(sa.select(Book).where(Book.details["pages"].as_integer() > 400, Book.tags.contains(["é"])).with_for_update()).one()
    equal((book.price, book.binding, book.tags, book.added), (Decimal("7.50"), "paper", ["a,b", "é"], added))
    author = session.scalars(sa.select(Author).options(orm.joinedload(Author.books))).unique().one()
    equal(sorted(book.title for book in author.books), ["Emma", "Persuasion"])

with engine.begin() as conn:
    context = MigrationContext.configure(conn, opts={"compare_type": True, "compare_server_default": True})
    equal(compare_metadata(context, Base.metadata), [])
    Operations(context).add_column("books", sa.Column("in_print", sa.Boolean, nullable=False, server_default=sa.true()))
    Operations(context).alter_column("authors", "name", type_=sa.String(200))
    removal, [retyping] = sorted(compare_metadata(context, Base.metadata), key=lambda change: isinstance(change, list))
    equal((removal[0], removal[3].name, retyping[0], retyping[5].length), ("remove_column", "in_print", "modify_type", 200))
    conn.execute(sa.text("CREATE VIEW titles AS SELECT id, title FROM books"))

inspector = sa.inspect(engine)
equal(sorted(inspector.get_table_names()), ["authors", "books"])
equal(inspector.get_pk_constraint("books"), {"name": "books_pkey", "constrained_columns": ["id"]})
equal([(key["referred_table"], key["options"]) for key in inspector.get_foreign_keys("books")], [("authors", {"ondelete": "CASCADE"})])
equal([(index["name"], index["column_names"]) for index in inspector.get_indexes("books")], [("ix_books_price", ["price"])])
equal([check["name"] for check in inspector.get_check_constraints("books")], ["not_negative"])
equal([(enum["name"], enum["labels"]) for enum in inspector.get_enums()], [("binding", ["paper", "cloth"])])
equal(inspector.get_columns("books")[0]["identity"]["increment"], 1)
equal([(column["name"], str(column["type"])) for column in inspector.get_columns("titles")], [("id", "BIGINT"), ("title", "TEXT")])


def query(sql, *params):
    with engine.begin() as conn:
        result = conn.exec_driver_sql(sql, params)
        return [tuple(row) for row in result] if result.returns_rows else []


def add_book(title, price):
    with Session.begin() as session:
        session.add(Book(title=title, price=price))


if TARGET != "postgres":
    cheap = sa.select(Book.title).where(Book.price < 10).compile(engine)
    with engine.begin() as conn:
        subscription = conn.exec_driver_sql(f"SUBSCRIBE {cheap}", cheap.params).scalar_one()
    live(query, subscription, add_book)
print("ok")
