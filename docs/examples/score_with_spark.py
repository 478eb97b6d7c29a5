"""Add suggestions to a Parquet table of posts: spark-submit score_with_spark.py posts.parquet scored"""

import sys
from collections.abc import Iterator

import pandas as pd
from pyspark.sql import SparkSession
from pyspark.sql.functions import pandas_udf

import hf_emoji

spark = SparkSession.builder.getOrCreate()


@pandas_udf("array<string>")
def emojis(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
    suggest = hf_emoji.load()  # on the worker, once for many batches
    for texts in batches:
        yield pd.Series([[each["emoji"] for each in result] for result in suggest(texts)])


spark.read.parquet(sys.argv[1]).withColumn("emojis", emojis("text")).write.parquet(sys.argv[2])
