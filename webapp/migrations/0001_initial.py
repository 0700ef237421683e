import django.db.models.deletion
import django.utils.timezone
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('name', models.CharField(max_length=200)),
                ('comment', models.TextField(blank=True)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('kind', models.CharField(max_length=20)),
                ('status', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('succeeded', 'Succeeded'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], default='queued', max_length=10)),
                ('attempt', models.PositiveIntegerField(default=1)),
                ('losses', models.PositiveIntegerField(default=0)),
                ('published', models.DateTimeField(null=True)),
                ('heartbeat', models.DateTimeField(null=True)),
                ('progress', models.FloatField(default=0)),
                ('stage', models.CharField(blank=True, max_length=100)),
                ('live', models.JSONField(null=True)),
                ('notes', models.JSONField(default=list)),
                ('error', models.JSONField(null=True)),
                ('stored_bytes', models.BigIntegerField(default=0)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('parent', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='parts', to='webapp.job')),
            ],
        ),
        migrations.CreateModel(
            name='Secret',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=100)),
            ],
        ),
        migrations.CreateModel(
            name='Worker',
            fields=[
                ('name', models.CharField(max_length=200, primary_key=True, serialize=False)),
                ('processes', models.PositiveIntegerField()),
                ('ready', models.BooleanField(default=False)),
                ('seen', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='ApiToken',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('last_used', models.DateTimeField(null=True)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='api_tokens', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Dataset',
            fields=[
                ('job_ptr', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, parent_link=True, primary_key=True, related_name='as_dataset', serialize=False, to='webapp.job')),
                ('options', models.JSONField(default=dict)),
                ('upload_bytes', models.BigIntegerField(default=0)),
                ('rows', models.BigIntegerField(null=True)),
                ('width', models.IntegerField(null=True)),
                ('target', models.TextField(null=True)),
                ('columns', models.JSONField(default=list)),
                ('assumed', models.JSONField(null=True)),
                ('preview', models.JSONField(default=list)),
            ],
            options={
                'abstract': False,
            },
            bases=('webapp.job',),
        ),
        migrations.CreateModel(
            name='Fold',
            fields=[
                ('job_ptr', models.OneToOneField(auto_created=True, on_delete=django.db.models.deletion.CASCADE, parent_link=True, primary_key=True, serialize=False, to='webapp.job')),
                ('number', models.PositiveSmallIntegerField()),
            ],
            options={
                'abstract': False,
            },
            bases=('webapp.job',),
        ),
        migrations.CreateModel(
            name='Invitation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('admin', models.BooleanField(default=False)),
                ('expires', models.DateTimeField()),
                ('invited_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Stream',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('name', models.CharField(max_length=200)),
                ('comment', models.TextField(blank=True)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('team', models.BooleanField(db_index=True, default=False)),
                ('link_token', models.CharField(max_length=64, null=True, unique=True)),
                ('link_expires', models.DateTimeField(null=True)),
                ('settings', models.JSONField()),
                ('model', models.BinaryField(null=True)),
                ('features', models.JSONField(default=list)),
                ('curve', models.JSONField()),
                ('batches', models.BigIntegerField(default=0)),
                ('rows', models.BigIntegerField(default=0)),
                ('mistakes', models.BigIntegerField(default=0)),
                ('updates', models.BigIntegerField(default=0)),
                ('stored_bytes', models.BigIntegerField(default=0)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Receipt',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=64)),
                ('batch', models.BigIntegerField()),
                ('fingerprint', models.CharField(max_length=16)),
                ('stream', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='receipts', to='webapp.stream')),
            ],
        ),
        migrations.CreateModel(
            name='Run',
            fields=[
                ('job_ptr', models.OneToOneField(auto_created=True, on_delete=django.db.models.deletion.CASCADE, parent_link=True, primary_key=True, serialize=False, to='webapp.job')),
                ('team', models.BooleanField(db_index=True, default=False)),
                ('link_token', models.CharField(max_length=64, null=True, unique=True)),
                ('link_expires', models.DateTimeField(null=True)),
                ('solver', models.CharField(max_length=100)),
                ('settings', models.JSONField()),
                ('parameters', models.JSONField(null=True)),
                ('result', models.JSONField(null=True)),
                ('accuracy', models.FloatField(null=True)),
                ('figures', models.JSONField(default=list)),
                ('dataset', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='webapp.dataset')),
                ('test_dataset', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='webapp.dataset')),
            ],
            options={
                'abstract': False,
            },
            bases=('webapp.job', models.Model),
        ),
        migrations.CreateModel(
            name='Prediction',
            fields=[
                ('job_ptr', models.OneToOneField(auto_created=True, on_delete=django.db.models.deletion.CASCADE, parent_link=True, primary_key=True, serialize=False, to='webapp.job')),
                ('counts', models.JSONField(default=list)),
                ('preview', models.JSONField(default=list)),
                ('source', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='webapp.dataset')),
                ('model_run', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='predictions', to='webapp.run')),
            ],
            options={
                'abstract': False,
            },
            bases=('webapp.job',),
        ),
        migrations.CreateModel(
            name='Comparison',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('name', models.CharField(max_length=200)),
                ('comment', models.TextField(blank=True)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('team', models.BooleanField(db_index=True, default=False)),
                ('link_token', models.CharField(max_length=64, null=True, unique=True)),
                ('link_expires', models.DateTimeField(null=True)),
                ('notes', models.JSONField(default=list)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('runs', models.ManyToManyField(related_name='comparisons', to='webapp.run')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Search',
            fields=[
                ('job_ptr', models.OneToOneField(auto_created=True, on_delete=django.db.models.deletion.CASCADE, parent_link=True, primary_key=True, serialize=False, to='webapp.job')),
                ('solver', models.CharField(max_length=100)),
                ('settings', models.JSONField()),
                ('best', models.JSONField(null=True)),
                ('dataset', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='webapp.dataset')),
                ('refit', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='searches', to='webapp.run')),
                ('test_dataset', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='webapp.dataset')),
            ],
            options={
                'abstract': False,
            },
            bases=('webapp.job',),
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(fields=['status', 'owner'], name='webapp_job_status_337a3f_idx'),
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(fields=['owner', 'kind', '-created'], name='webapp_job_owner_i_f2154d_idx'),
        ),
        migrations.AddIndex(
            model_name='receipt',
            index=models.Index(fields=['stream', 'batch'], name='webapp_rece_stream__686590_idx'),
        ),
        migrations.AddConstraint(
            model_name='receipt',
            constraint=models.UniqueConstraint(fields=('stream', 'key'), name='one_receipt_a_key'),
        ),
    ]
