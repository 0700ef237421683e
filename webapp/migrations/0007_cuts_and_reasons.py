from django.db import migrations

import webapp.models.fields


class Migration(migrations.Migration):
    dependencies = [("webapp", "0006_splits_and_metrics")]

    operations = [
        migrations.AddField("run", "cut", webapp.models.fields.JSONText(null=True)),
        migrations.AddField("prediction", "options", webapp.models.fields.JSONText(default=dict)),
        migrations.AddField("prediction", "score", webapp.models.fields.JSONText(null=True)),
        migrations.AddField("prediction", "doubts", webapp.models.fields.JSONText(default=list)),
    ]
