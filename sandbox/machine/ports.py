"""Finds the ports on which this machine's programs listen, such as a developer's own database."""

import psutil


def listening_ports() -> list[int]:
    try:
        connections = list(psutil.net_connections("tcp"))
    except psutil.AccessDenied:  # macOS tells only those of the user's own processes
        processes = psutil.process_iter(["net_connections"], ad_value=())
        connections = [connection for process in processes for connection in process.info["net_connections"]]
    return sorted({found.laddr.port for found in connections if found.laddr and found.status == psutil.CONN_LISTEN})
