"""PostgreSQL, Redis and an S3 server, each on a private loopback port."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import boto3
import psycopg

from tests.harness import free_port, wait_until


def postgres_programs():
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True), shutil.which("initdb")]
    return next((Path(program).resolve().parent for program in found if program), None)


def missing():
    return [
        name
        for name, found in (("postgresql", postgres_programs()), ("redis-server", shutil.which("redis-server")))
        if not found
    ]


class Service:
    def __init__(self, command, ready=None, port=None, **options):
        self.port = port or free_port()
        self.options = options
        self.ready = ready or Service.listening
        self.process = None
        self.command = [str(word).replace("PORT", str(self.port)) for word in command]

    def listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def start(self):
        self.process = subprocess.Popen(
            self.command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **self.options
        )
        wait_until(lambda: self.ready(self), 60, self.command[0])

    def stop(self):
        if self.process:
            self.process.send_signal(signal.SIGINT)
            self.process.wait()


def _accepts_queries(service):
    try:
        psycopg.connect(f"postgresql://lab@127.0.0.1:{service.port}/postgres").close()
    except psycopg.OperationalError:
        return False
    return True


class Postgres(Service):
    def __init__(self, port=None):
        self.folder = Path(tempfile.mkdtemp(prefix="marginlab-postgres-"))
        programs = postgres_programs()
        owner = {"cwd": self.folder} | ({"user": "postgres"} if os.geteuid() == 0 else {})  # it refuses to run as root
        if "user" in owner:
            shutil.chown(self.folder, "postgres")
        create = [programs / "initdb", "-D", "data", "-U", "lab", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(create, check=True, capture_output=True, **owner)
        serve = [programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", "PORT", "-k", "", "-F"]
        super().__init__(serve, _accepts_queries, port, **owner)
        self.url = f"postgresql://lab@127.0.0.1:{self.port}/postgres"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)


class Team:
    def __enter__(self):
        self.database = Postgres()
        self.folder = self.database.folder
        self.broker = Service(["redis-server", "--bind", "127.0.0.1", "--port", "PORT", "--save", ""], cwd=self.folder)
        self.storage = Service([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", "PORT"])
        try:
            for service in (self.database, self.broker, self.storage):
                service.start()
            endpoint = f"http://127.0.0.1:{self.storage.port}"
            keys = {"aws_access_key_id": "key", "aws_secret_access_key": "secret", "region_name": "us-east-1"}
            self.bucket = boto3.resource("s3", endpoint_url=endpoint, **keys).create_bucket(Bucket="lab")
        except BaseException:
            self.__exit__()
            raise
        self.settings = {
            "MARGINLAB_DATABASE_URL": self.database.url,
            "MARGINLAB_BROKER_URL": f"redis://127.0.0.1:{self.broker.port}/0",
            "MARGINLAB_STORAGE_URL": f"s3://key:secret@lab?endpoint={endpoint}&region=us-east-1",
        }
        return self

    def __exit__(self, *_):
        for service in (self.database, self.broker, self.storage):
            service.stop()
        shutil.rmtree(self.folder)
