from django.contrib.postgres.fields import ArrayField
from django.db import migrations, models


class Migration(migrations.Migration):
    operations = [
        migrations.CreateModel("Author", options={"db_table": "authors"}, fields=[
            ("id", models.BigAutoField(primary_key=True)),
            ("name", models.CharField(max_length=100)),
        ]),
        migrations.CreateModel("Book", options={"db_table": "books"}, fields=[
            ("id", models.BigAutoField(primary_key=True)),
            ("author", models.ForeignKey("shop.Author", models.CASCADE)),
            ("name", models.TextField()),
            ("price", models.DecimalField(max_digits=8, decimal_places=2, db_index=True)),
            ("tags", ArrayField(models.TextField(), null=True)),
            ("details", models.JSONField(null=True)),
            ("added", models.DateTimeField(null=True)),
        ]),
    ]
