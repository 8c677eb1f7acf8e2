import io
import os
from datetime import datetime, timezone
from decimal import Decimal

import django
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import IntegrityError, connection, transaction
from django.db.models import Count, F, Sum

from check import TARGET, equal, live

settings.configure(
    DATABASES={"default": {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": os.environ["PGDATABASE"],
        "DISABLE_SERVER_SIDE_CURSORS": TARGET == "pgbouncer",
    }},
    INSTALLED_APPS=["django.contrib.contenttypes", "django.contrib.auth", "django.contrib.sessions", "shop"],
    DEFAULT_AUTO_FIELD="django.db.models.BigAutoField",
    USE_TZ=True,
)
django.setup()
Author, Book = apps.get_model("shop.Author"), apps.get_model("shop.Book")

call_command("migrate", verbosity=0)
call_command("migrate", "shop", "0001", verbosity=0)  # going back, Django looks up the constraints to drop
call_command("migrate", verbosity=0)
equal(apps.get_model("auth.Permission").objects.filter(content_type__app_label="shop").count(), 8)

added = datetime(2024, 2, 29, 12, 30, 0, 123456, timezone.utc)
with transaction.atomic():
    author, _ = Author.objects.get_or_create(name="Jane O'Austen")
    Book.objects.bulk_create([
        Book(author=author, title="Emma", price=Decimal("7.50"), tags=["a,b", "é"], details={"pages": 474}, added=added),
        Book(author=author, title="Persuasion", price=6),
    ])
    try:
        with transaction.atomic():
            Book.objects.all().delete()
            Author.objects.create(name="Jane O'Austen")
        raise AssertionError("a duplicate was accepted")
    except IntegrityError as error:
        equal(error.__cause__.pgcode, "23505")
    equal(Book.objects.filter(title__istartswith="pers").update(price=F("price") * 2), 1)
    book = Book.objects.select_for_update().get(details__pages=474, tags__contains=["é"], added__month=2)
equal((book.price, book.tags, book.added, book.in_print), (Decimal("7.50"), ["a,b", "é"], added, True))
equal(list(Author.objects.annotate(n=Count("book"), total=Sum("book__price")).values_list("n", "total")), [(2, Decimal("19.50"))])
equal([book.title for book in Book.objects.order_by("price").iterator(chunk_size=1)], ["Emma", "Persuasion"])

inspected = io.StringIO()
call_command("inspectdb", "authors", "books", stdout=inspected)
for line in [
    "id = models.BigAutoField(primary_key=True)",
    "name = models.CharField(unique=True, max_length=200)",
    "author = models.ForeignKey(Authors, models.DO_NOTHING, blank=True, null=True)",
    "price = models.DecimalField(max_digits=8, decimal_places=2)",
]:
    assert line in inspected.getvalue(), inspected.getvalue()


def query(sql, *params):
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.fetchall() if cursor.description else []


if TARGET != "postgres":
    cheap, params = Book.objects.filter(price__lt=10).values("title").query.sql_with_params()
    [(subscription,)] = query("SUBSCRIBE " + cheap, *params)
    live(query, subscription, lambda title, price: Book.objects.create(title=title, price=price))
call_command("flush", interactive=False, verbosity=0)
equal(Author.objects.create(name="First again").id, 1)
print("ok")
