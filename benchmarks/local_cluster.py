"""A real Spark cluster of two one-core executor processes, bound to this machine's loopback."""

import contextlib
import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

import pyspark

EXECUTORS = 2


@contextlib.contextmanager
def local_cluster(settings=(), **environment):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        # Executors keep their files in Spark's home, which is otherwise the installed package.
        for name in ("bin", "jars", "python"):
            Path(home, name).symlink_to(Path(pyspark.__file__).parent / name)
        Path(home, "RELEASE").touch()
        environment |= {"SPARK_HOME": home, "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_SCALA_VERSION": "2.13"}
        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": False,
            "spark.ui.showConsoleProgress": False,
            "spark.cores.max": EXECUTORS,
            "spark.scheduler.minRegisteredResourcesRatio": 1,
            "spark.sql.shuffle.partitions": EXECUTORS,
            "spark.sql.warehouse.dir": f"{home}/warehouse",
            **dict(settings),
        }
        builder = pyspark.sql.SparkSession.builder.master(f"local-cluster[{EXECUTORS},1,1024]")
        with (
            mock.patch.dict(os.environ, environment, PYSPARK_PYTHON=sys.executable),
            builder.config(map=settings).getOrCreate() as session,
        ):
            yield session
