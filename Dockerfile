FROM python:3.13-slim

WORKDIR /source
COPY . .
RUN pip install --no-cache-dir . \
    && useradd --create-home --uid 1000 fitlens \
    && install -d -o fitlens -m 700 /store

USER 1000
WORKDIR /home/fitlens
ENV FITLENS_STORE=/store
VOLUME /store
EXPOSE 8050
HEALTHCHECK CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8050/health')"]
CMD ["fitlens", "serve", "--host", "0.0.0.0", "--port", "8050", "--no-browser"]
