FROM python:3.13-slim AS build

WORKDIR /source
COPY requirements.txt .
RUN python -m venv --without-pip /opt/fitlens \
    && pip --python /opt/fitlens/bin/python install --no-cache-dir --requirement requirements.txt
COPY . .
# The libraries' own test suites, C headers and source maps are never used.
RUN pip --python /opt/fitlens/bin/python install --no-cache-dir --no-deps . \
    && rm -rf /opt/fitlens/lib/*/site-packages/pyarrow/include \
    && find /opt/fitlens/lib -name '*.js.map' -delete \
    && find /opt/fitlens/lib -type d -name tests -prune -exec rm -rf {} +

FROM python:3.13-slim

RUN useradd --create-home --uid 1000 fitlens \
    && install -d -o fitlens -g fitlens -m 700 /store
COPY --from=build /opt/fitlens /opt/fitlens

USER 1000
WORKDIR /home/fitlens
ENV PATH=/opt/fitlens/bin:$PATH \
    FITLENS_STORE=/store \
    FITLENS_WORKERS=2
VOLUME /store
EXPOSE 8050
HEALTHCHECK --start-period=30s --timeout=10s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8050); c.request('GET', '/health'); assert c.getresponse().status == 200"]
CMD ["fitlens", "serve", "--host", "0.0.0.0", "--port", "8050", "--no-browser"]
