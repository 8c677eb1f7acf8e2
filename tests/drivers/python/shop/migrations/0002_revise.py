from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("shop", "0001_initial")]
    operations = [
        migrations.AlterField("Author", "name", models.CharField(max_length=200, unique=True)),
        migrations.AlterField("Book", "author", models.ForeignKey("shop.Author", models.CASCADE, null=True)),
        migrations.RenameField("Book", "name", "title"),
        migrations.AddField("Book", "in_print", models.BooleanField(default=True)),
        migrations.AddConstraint("Book", models.CheckConstraint(check=models.Q(price__gte=0), name="not_negative")),
    ]
