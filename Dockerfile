FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 \
    MEMORYHUB_HOME=/data \
    MEMORYHUB_CACHE=/var/cache/memoryhub \
    HF_HOME=/var/cache/memoryhub/models
RUN useradd --create-home --uid 1000 memoryhub \
    && install --directory --owner memoryhub --mode 700 /data /var/cache/memoryhub

COPY . /source
RUN pip install --no-cache-dir /source

USER memoryhub
# Fetches PostgreSQL and the embedding model now, so that a container starts without the network.
RUN MEMORYHUB_HOME=/tmp/home memoryhub prepare && rm -r /tmp/home

WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=2m CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["memoryhub"]
CMD ["serve", "--host", "0.0.0.0"]
