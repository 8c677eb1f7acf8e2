from django.contrib.postgres.fields import ArrayField
from django.db import models


class Author(models.Model):
    name = models.CharField(max_length=200, unique=True)

    class Meta:
        db_table = "authors"


class Book(models.Model):
    author = models.ForeignKey(Author, models.CASCADE, null=True)
    title = models.TextField()
    price = models.DecimalField(max_digits=8, decimal_places=2, db_index=True)
    tags = ArrayField(models.TextField(), null=True)
    details = models.JSONField(null=True)
    added = models.DateTimeField(null=True)
    in_print = models.BooleanField(default=True)

    class Meta:
        db_table = "books"
        constraints = [models.CheckConstraint(check=models.Q(price__gte=0), name="not_negative")]
