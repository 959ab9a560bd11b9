# Drawing a chart with ggplot2. pykeras3r/_assess/reports/charts.py describes its marks.

utils::globalVariables(".data")

draw_chart <- function(chart, zoom) {
  marks <- chart$marks
  marks$panel <- factor(marks$panel, unique(marks$panel))
  layers <- switch(chart$kind,
    lines = line_layers, bars = bar_layers, grid = grid_layers, donut = donut_layers, boxes = box_layers
  )
  words <- lapply(list(title = chart$title, x = chart$x_label, y = chart$y_label), \(x) if (nzchar(x)) x)
  heading <- ggplot2::element_text(size = 11 * sqrt(zoom), hjust = 0.5)
  ggplot2::ggplot(marks) +
    do.call(ggplot2::labs, words) +
    ggplot2::theme_minimal(base_size = 10 * sqrt(zoom)) +
    ggplot2::theme(
      plot.title = heading, strip.text = heading, strip.clip = "off",
      axis.text = ggplot2::element_text(size = chart$font_size * zoom, color = "black"),
      panel.grid.minor = ggplot2::element_blank(), panel.spacing = ggplot2::unit(12, "pt"),
      plot.margin = ggplot2::margin(5, 10, 5, 5), legend.position = "bottom"
    ) +
    layers(marks, chart, chart$mark_size * zoom / ggplot2::.pt)
}

line_layers <- function(marks, chart, size) {
  if (!nrow(marks)) {
    return(NULL)
  }
  curves <- ggplot2::aes(.data$x, .data$y, color = .data$series)
  has_neighbour <- stats::ave(marks$x, marks$panel, marks$series, FUN = length) > 1
  list(
    ggplot2::geom_line(curves, marks[has_neighbour, ]),
    ggplot2::geom_point(curves),
    ggplot2::scale_color_manual(NULL, values = c(tapply(marks$color, marks$series, unique))),
    ggplot2::scale_x_continuous(breaks = whole_breaks),
    ggplot2::facet_wrap("panel", nrow = 1, scales = "free_y")
  )
}

bar_layers <- function(marks, chart, size) {
  # A class's bar lies below zero and a histogram above, so one scale can tell which axis it is drawing.
  rows <- -seq_along(chart$y_names)
  only_classes <- all(marks$top < 0)
  middle <- ggplot2::aes(.data$right, (.data$bottom + .data$top) / 2, label = paste0(" ", .data$text))
  list(
    ggplot2::geom_rect(ggplot2::aes(
      xmin = .data$left, xmax = .data$right, ymin = .data$bottom, ymax = .data$top, fill = I(.data$color)
    )),
    ggplot2::geom_text(middle, hjust = 0, size = size),
    ggplot2::geom_blank(ggplot2::aes(x = .data$reach)),
    ggplot2::scale_x_continuous(breaks = if (!only_classes) whole_breaks, expand = c(0, 0)),
    ggplot2::scale_y_continuous(
      breaks = \(limits) if (mean(limits) < 0) rows else whole_breaks(limits),
      labels = \(at) ifelse(at < 0, chart$y_names[match(at, rows)], format(at, scientific = FALSE)),
      expand = c(0.01, 0)
    ),
    ggplot2::facet_wrap("panel", nrow = 1, scales = if (only_classes) "fixed" else "free"),
    ggplot2::theme(panel.grid.major = if (only_classes) ggplot2::element_blank() else ggplot2::element_line())
  )
}

grid_layers <- function(marks, chart, size) {
  across <- seq_along(chart$x_names)
  down <- -seq_along(chart$y_names)
  list(
    ggplot2::aes(.data$x, .data$y),
    ggplot2::geom_tile(ggplot2::aes(fill = I(.data$color)), color = "white", width = 1, height = 1),
    ggplot2::geom_text(ggplot2::aes(label = .data$text, color = I(.data$ink)), size = size),
    ggplot2::scale_x_continuous(breaks = across, labels = chart$x_names),
    ggplot2::scale_y_continuous(breaks = down, labels = chart$y_names),
    ggplot2::coord_fixed(xlim = c(0, max(across)) + 0.5, ylim = c(min(down), 0) - 0.5, expand = FALSE),
    if (chart$turns_x_names) {
      ggplot2::theme(axis.text.x = ggplot2::element_text(angle = 90, hjust = 1, vjust = 0.5))
    }
  )
}

donut_layers <- function(marks, chart, size) {
  list(
    ggplot2::geom_rect(ggplot2::aes(
      xmin = 0.7, xmax = 1, ymin = .data$start, ymax = .data$end,
      fill = I(.data$color), color = I(.data$color)
    ), linewidth = 0.2), # an outline is drawn smoother than a fill
    ggplot2::geom_text(ggplot2::aes(0, 0, label = .data$text), size = size),
    ggplot2::coord_polar("y"),
    ggplot2::facet_wrap("panel", nrow = 1),
    ggplot2::theme(axis.text = ggplot2::element_blank(), panel.grid = ggplot2::element_blank())
  )
}

box_layers <- function(marks, chart, size) {
  line <- ggplot2::aes(.data$from_x, .data$from_y, xend = .data$x, yend = .data$y)
  fed <- marks[!is.na(marks$from_x), ]
  boxes <- marks[!duplicated(marks[c("x", "y")]), ]
  list(
    lapply(split(fed, fed$bend), \(x) ggplot2::geom_curve(line, x, curvature = x$bend[1], color = "#0072B2")),
    ggplot2::geom_label(ggplot2::aes(.data$x, .data$y, label = .data$text), boxes, size = size),
    ggplot2::coord_cartesian(range(marks$x) + c(-0.5, 0.5), range(marks$y) + c(-0.5, 0.5), expand = FALSE),
    ggplot2::theme(axis.text = ggplot2::element_blank(), panel.grid = ggplot2::element_blank())
  )
}

whole_breaks <- function(limits) {
  breaks <- pretty(limits)
  unique(round(breaks[abs(breaks - round(breaks)) < 1e-9]))
}
