"""The Celery application, and the sending of messages."""

import ssl

from celery import Celery
from django.conf import settings

TASK = "marginlab.work"
READING = "reading"
TRAINING = "training"
QUEUES = (READING, TRAINING)
"""Two queues, each with its own processes, so that long training never holds up an upload."""

app = Celery("marginlab", set_as_current=False, fixups=[])  # the Django fix-up would reconnect for every job
app.conf.update(
    accept_content=["json"],
    task_ignore_result=True,
    task_publish_retry=False,
    task_default_queue=TRAINING,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    worker_max_memory_per_child=1_000_000,  # KB at its peak; a fresh process gives the memory back
    worker_proc_alive_timeout=300,  # seconds; a spawned process loads the solvers before it reports
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)
if settings.BROKER_URL:
    options = {"socket_connect_timeout": 2, "socket_timeout": 5, "global_keyprefix": "marginlab:"}
    app.conf.update(broker_url=settings.BROKER_URL, broker_transport_options=options)
    if settings.BROKER_URL.lower().startswith("rediss:"):  # left to itself, kombu accepts any certificate
        app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
else:
    folders = dict.fromkeys(("data_folder_in", "data_folder_out", "control_folder"), str(settings.HOME / "broker"))
    app.conf.update(
        broker_url="filesystem://localhost",
        broker_transport="webapp.jobs.spool:Transport",
        broker_transport_options=folders,
    )


def queue_of(kind: str) -> str:
    """The queue that takes a kind of job."""
    return READING if kind == "dataset" else TRAINING


def publish(job: str, attempt: int, queue: str) -> None:
    """Raises at once if the broker is down."""
    with app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
        app.send_task(TASK, (job, attempt), queue=queue, connection=connection)
